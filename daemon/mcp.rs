//! Serves MCP. The newest protocol has no handshake, so nothing here relies on one.

use std::io;
use std::path::PathBuf;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use cgd::platform;
use cgd::platform::RealPath;
use cgd::protocol::wire::{PROJECT_PATH, VERSION};
use cgd::protocol::{Error, Progress, root};
use cgd::tools::{self, Reply, ToolSet};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, ListToolsResult,
    PaginatedRequestParams, ProgressNotificationParam, ServerCapabilities, ServerConfig, Tool,
    ToolAnnotations,
};
use rmcp::service::{NotificationContext, RequestContext};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde_json::Value;
use tokio::sync::{Mutex, mpsc};
use tokio::time::{Instant, timeout};

use crate::ask::{self, Waiting};
use crate::connection::{Input, Output};
use crate::listing;
use crate::state::Daemon;

const ROOTS_TIMEOUT: Duration = Duration::from_secs(5);

pub async fn serve(
    daemon: Arc<Daemon>,
    root: Option<PathBuf>,
    unmarked: Option<PathBuf>,
    tools: ToolSet,
    input: impl Input,
    output: impl Output,
) -> io::Result<()> {
    if let Some(root) = &root {
        // Indexing starts while the host shakes hands and its model thinks.
        daemon.projects.lease(root);
    }
    let server = Server { daemon, root, unmarked, tools, host_root: Mutex::new(None) };
    server.serve((input, output)).await.map_err(io::Error::other)?.waiting().await?;
    Ok(())
}

struct Server {
    daemon: Arc<Daemon>,
    /// The shim's project, if it was started in one.
    root: Option<PathBuf>,
    /// The folder that it was started in, if nothing shows that to be a project. The host's roots come first.
    unmarked: Option<PathBuf>,
    tools: ToolSet,
    host_root: Mutex<Option<PathBuf>>,
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("cgd", VERSION))
            .with_instructions(tools::INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        context: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let describe = |tool: &tools::Tool| {
            let annotations = ToolAnnotations::new().read_only(true).open_world(false);
            let mut described = Tool::new(self.tools.name_of(tool), tool.summary, tool.schema())
                .with_annotations(annotations);
            if tool.is_always_loaded() {
                described.meta.get_or_insert_default().insert("anthropic/alwaysLoad".into(), true.into());
            }
            described
        };
        Ok(ListToolsResult::with_all_items(self.listed(&context).await.into_iter().map(describe).collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let (sender, mut reports) = mpsc::channel(1);
        let mut calling = pin!(ask::contained(self.call(request, &context, sender)));
        let mut sent = 0.0;
        let result = loop {
            tokio::select! {
                result = &mut calling => break result,
                () = context.ct.cancelled() => return Err(ErrorData::invalid_request("cancelled", None)),
                Some(progress) = reports.recv() => {
                    // The number must rise with each notification, and the count of files starts again in each phase.
                    sent += 1.0;
                    notify(&context, sent, progress).await;
                }
            }
        };
        Ok(match result {
            Ok(Reply { text, envelope }) => {
                let mut result = CallToolResult::success(vec![ContentBlock::text(text)]);
                result.structured_content = envelope.filter(|_| self.tools.wants_envelopes());
                result.into()
            }
            Err(error) => CallToolResult::error(vec![ContentBlock::text(error.to_json())]).into(),
        })
    }

    async fn on_roots_list_changed(&self, _: NotificationContext<RoleServer>) {
        *self.host_root.lock().await = None;
    }
}

impl Server {
    async fn listed(&self, context: &RequestContext<RoleServer>) -> Vec<&'static tools::Tool> {
        // A host may not answer a request for its roots while it waits for this list.
        let root = self.root.clone().or_else(|| self.host_root.try_lock().ok()?.clone());
        let has_roots = context.client_capabilities().is_some_and(|it| it.roots.is_some());
        let root = root.or_else(|| self.unmarked.clone().filter(|_| !has_roots));
        match root.filter(|_| self.tools.is_default()) {
            Some(root) => tools::listed_by_default(listing::file_count(&self.daemon, &root).await),
            None => tools::listed(&self.tools),
        }
    }

    async fn call(
        &self,
        request: CallToolRequestParams,
        context: &RequestContext<RoleServer>,
        reports: mpsc::Sender<Progress>,
    ) -> Result<Reply, Error> {
        let waiting = Waiting {
            deadline: Some(Instant::now() + self.daemon.options.deadline),
            on_progress: &|progress| _ = reports.try_send(progress),
        };
        let arguments = request.arguments.unwrap_or_default();
        let named = arguments.get(PROJECT_PATH).and_then(Value::as_str).map(std::path::Path::new);
        let root = match &self.root {
            None if !named.is_some_and(|path| path.is_absolute()) => {
                self.host_root(context).await.or_else(|| self.unmarked.clone())
            }
            root => root.clone().or_else(|| self.unmarked.clone()),
        };
        ask::tool(&self.daemon, root.as_deref(), &request.name, arguments, waiting).await
    }

    /// The project around the first of the host's roots that has one.
    #[expect(deprecated, reason = "hosts that speak the older protocols tell their workspace no other way")]
    async fn host_root(&self, context: &RequestContext<RoleServer>) -> Option<PathBuf> {
        let mut known = self.host_root.lock().await;
        if known.is_none() && context.client_capabilities()?.roots.is_some() {
            let listed = timeout(ROOTS_TIMEOUT, context.peer.list_roots()).await.ok()?.ok()?;
            let folders = listed.roots.iter().filter_map(|root| local_path(&root.uri)?.real_path().ok());
            *known = folders.filter(|folder| folder.is_dir()).find_map(|folder| root::around(&folder).ok());
        }
        known.clone()
    }
}

async fn notify(context: &RequestContext<RoleServer>, number: f64, progress: Progress) {
    if let Some(token) = context.meta.get_progress_token() {
        let notification =
            ProgressNotificationParam::new(token, number).with_message(format!("indexing: {progress}"));
        context.peer.notify_progress(notification).await.ok();
    }
}

fn local_path(uri: &str) -> Option<PathBuf> {
    // Cursor sends bare paths.
    let Some(rest) = uri.strip_prefix("file://") else {
        return Some(PathBuf::from(uri)).filter(|it| it.is_absolute());
    };
    let path = Some(rest.strip_prefix("localhost").unwrap_or(rest)).filter(|path| path.starts_with('/'))?;
    Some(platform::path_from_url(percent_encoding::percent_decode_str(path).collect()))
}
