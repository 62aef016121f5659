//! The management page and the HTTP endpoint. No port is open until `cgctl ui` asks for one.

mod api;
mod assets;
mod guard;

use std::collections::BTreeSet;
use std::io;
use std::net::Ipv4Addr;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::{Router, middleware};
use cgd::platform::RealPath;
use cgd::protocol::{Code, Error};
use parking_lot::Mutex;
use tokio::net::TcpListener;

use crate::state::Daemon;

/// Long enough for a browser to start.
const TICKET_LIFE: Duration = Duration::from_secs(120);

/// The server, for as long as the daemon runs.
pub struct Page {
    daemon: Arc<Daemon>,
    port: u16,
    token: String,
    /// Each can be traded for the token once, until its time.
    tickets: Mutex<Vec<(String, Instant)>>,
    projects: Mutex<Projects>,
}

/// What the token gives access to. A request cannot make the daemon read any other folder.
#[derive(Default)]
struct Projects {
    /// Those that `cgctl ui` was run in, and those that were seen loaded.
    known: BTreeSet<PathBuf>,
    /// Where `cgctl ui` last ran.
    default: Option<PathBuf>,
}

/// Starts the server unless it runs, and gives the page's address. `root` starts to load.
pub async fn open(daemon: &Arc<Daemon>, root: Option<PathBuf>, once: bool) -> Result<String, Error> {
    let unavailable =
        |why: String| Error::new(Code::GraphUnavailable, format!("cannot serve the page: {why}"));
    if daemon.options.stdio {
        return Err(unavailable("a private daemon ends with its client; run `cgctl doctor`".into()));
    }
    let _busy = daemon.activity.begin();
    let page = daemon.page.get_or_try_init(|| Page::start(daemon.clone())).await;
    let page =
        page.map_err(|cause| unavailable(format!("{cause}; check that 127.0.0.1 can be listened on")))?;
    if let Some(root) = root {
        daemon.projects.lease(&root);
        let mut projects = page.projects.lock();
        projects.known.insert(root.clone());
        projects.default = Some(root);
    }
    let key = match once {
        true => format!("ticket={}", page.issue_ticket().map_err(|cause| unavailable(cause.to_string()))?),
        false => format!("token={}", page.token),
    };
    Ok(format!("http://{}:{}/#{key}", Ipv4Addr::LOCALHOST, page.port))
}

impl Page {
    async fn start(daemon: Arc<Daemon>) -> io::Result<Arc<Page>> {
        let token = secret()?;
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        let port = listener.local_addr()?.port();
        let page =
            Arc::new(Page { daemon, port, token, tickets: Mutex::default(), projects: Mutex::default() });
        let private = api::routes().route_layer(middleware::from_fn_with_state(page.clone(), guard::token));
        let router: Router = private
            .route("/page/token", axum::routing::post(guard::redeem))
            .fallback(assets::serve)
            .layer(middleware::from_fn_with_state(page.clone(), guard::same_origin))
            .with_state(page.clone());
        tokio::spawn(axum::serve(listener, router).into_future());
        tracing::info!(port, "serving the page");
        Ok(page)
    }

    fn issue_ticket(&self) -> io::Result<String> {
        let ticket = secret()?;
        self.tickets.lock().push((ticket.clone(), Instant::now() + TICKET_LIFE));
        Ok(ticket)
    }

    /// A project stays known after it unloads, so that a page left open can go on.
    fn known_projects(&self) -> BTreeSet<PathBuf> {
        let mut projects = self.projects.lock();
        projects
            .known
            .extend(self.daemon.projects.projects().iter().map(|project| project.root().to_owned()));
        projects.known.clone()
    }

    /// The root of the known project that `path` is in, or else of the default one.
    fn project(&self, path: Option<&Path>) -> Result<PathBuf, Error> {
        let root = match path {
            None => self.projects.lock().default.clone(),
            Some(path) => {
                let known = self.known_projects();
                let path = path.real_path().unwrap_or_else(|_| path.into());
                path.ancestors().find_map(|folder| known.get(folder)).cloned()
            }
        };
        let message = "no such project is open; run `cgctl ui` in one, or name a loaded one as `projectPath`";
        root.ok_or_else(|| Error::new(Code::RepoNotFound, message))
    }
}

fn secret() -> io::Result<String> {
    let mut secret = [0; 16];
    getrandom::fill(&mut secret).map_err(|cause| io::Error::other(cause.to_string()))?;
    Ok(format!("{:032x}", u128::from_le_bytes(secret)))
}
