//! The routes that need the token. Those under `/page/` serve the page alone, and may change with it.

use std::path::PathBuf;
use std::sync::Arc;

use axum::body::Bytes;
use axum::extract::rejection::BytesRejection;
use axum::extract::{DefaultBodyLimit, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use cgd::index::language::Language;
use cgd::index::language::lexicon::{BlockComments, Quote};
use cgd::project::Project;
use cgd::protocol::{Code, Error, Question, Status};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use tokio::task::spawn_blocking;

use super::Page;
use crate::ask::{self, Waiting};
use crate::{logs, management};

const MAX_BODY_BYTES: usize = 256 << 10;
const SKIPPED_SHOWN: usize = 200;

type Body = Result<Bytes, BytesRejection>;
type Answer = Result<Json<Value>, Refusal>;

pub struct Refusal(pub StatusCode, pub String);

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        (self.0, Json(json!({"error": self.1}))).into_response()
    }
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Refusal {
        Refusal(if error.retryable { StatusCode::CONFLICT } else { StatusCode::BAD_REQUEST }, error.message)
    }
}

pub fn routes() -> Router<Arc<Page>> {
    let wrong_method = || async {
        Refusal(StatusCode::METHOD_NOT_ALLOWED, "wrong method; the Allow header names the right one".into())
    };
    Router::new()
        .route("/management/command", post(command))
        .route("/management/status", get(status))
        .route("/page/lexicons", get(lexicons))
        .route("/page/overview", get(overview))
        .route("/page/question", post(question))
        .method_not_allowed_fallback(wrong_method)
        .layer(DefaultBodyLimit::max(MAX_BODY_BYTES))
}

async fn command(State(page): State<Arc<Page>>, body: Body) -> Answer {
    Ok(Json(management::run(&page.daemon, read(body)?, |path| page.project(path)).await?))
}

async fn status(State(page): State<Arc<Page>>) -> Json<Status> {
    Json(page.daemon.status())
}

/// How each language writes its keywords, comments and strings, for the colours of the source.
async fn lexicons() -> Json<Vec<Value>> {
    let row = |language: &Language| {
        let lexicon = language.lexicon;
        let quote =
            |quote: &Quote| json!({"mark": quote.mark(), "spansLines": !matches!(quote, Quote::Line(_))});
        json!({
            "extensions": language.extensions,
            "keywords": lexicon.keywords.iter().collect::<Vec<_>>(),
            "lineComment": lexicon.line_comment,
            "hasBlockComments": lexicon.block_comments != BlockComments::None,
            "quotes": lexicon.quotes.iter().map(quote).collect::<Vec<_>>(),
        })
    };
    Json(cgd::lang::all().sources().map(row).collect())
}

/// All that the page shows live.
async fn overview(State(page): State<Arc<Page>>) -> Json<Value> {
    let daemon = page.daemon.status().daemon;
    let folder = PathBuf::from(&daemon.logs);
    let logs = spawn_blocking(move || logs::recent(&folder)).await.ok().and_then(Result::ok);
    let loaded = page.daemon.projects.projects();
    let row = |root: PathBuf| match loaded.iter().find(|project| project.root() == root) {
        Some(project) => project_row(project),
        None => json!({"root": root, "state": "unloaded"}),
    };
    let projects: Vec<_> = page.known_projects().into_iter().map(row).collect();
    Json(json!({"daemon": daemon, "projects": projects, "default": page.project(None).ok(), "logs": logs}))
}

fn project_row(project: &Project) -> Value {
    let mut status = project.status();
    let skipped_total = status.skipped.len();
    status.skipped.truncate(SKIPPED_SHOWN);
    let mut row = json!(status);
    row["skippedTotal"] = json!(skipped_total);
    row["version"] = json!(format!("{:016x}", project.version()));
    row["progress"] = json!(project.progress());
    row
}

#[derive(Deserialize)]
struct Asked {
    project: PathBuf,
    question: Question,
}

async fn question(State(page): State<Arc<Page>>, body: Body) -> Result<Json<Option<Box<RawValue>>>, Refusal> {
    use Question::{Around, Callees, Callers, Search, Show};
    let Asked { project, question } = read(body)?;
    if !matches!(question, Around { .. } | Search { .. } | Show { .. } | Callers { .. } | Callees { .. }) {
        return Err(Error::invalid("the page does not ask this; use cgctl or an MCP tool").into());
    }
    let waiting = Waiting { deadline: None, on_progress: &|_| {} };
    match ask::question(&page.daemon, &page.project(Some(&project))?, question, waiting).await {
        // A field or a class has no calls of its own, which is no fault.
        Err(error) if error.code == Code::NotCallableSymbol => Ok(Json(None)),
        answer => Ok(Json(Some(answer?))),
    }
}

fn read<T: DeserializeOwned>(body: Body) -> Result<T, Refusal> {
    let body = body.map_err(|rejection| {
        let message = format!("cannot read the body, which may have {} KB at most", MAX_BODY_BYTES >> 10);
        Refusal(rejection.status(), message)
    })?;
    let refuse = |cause| Error::invalid(format!("the body must be a JSON object: {cause}")).into();
    serde_json::from_slice(&body).map_err(refuse)
}
