//! Serves `cgctl`: one request at a time, with no deadline.

use std::io;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::pin::pin;
use std::sync::Arc;

use cgd::protocol::wire::{MAX_MESSAGE_BYTES, Reply, Request, raw};
use cgd::protocol::{Error, Question, root};
use serde_json::Value;
use serde_json::value::RawValue;
use tokio::io::AsyncBufReadExt;
use tokio::sync::mpsc::{self, Sender};

use crate::ask::{self, Waiting};
use crate::connection::{Input, Output, read_line, write_line};
use crate::state::Daemon;
use crate::{management, page};

/// How far a streamed answer may run ahead of its reader.
const REPLIES_AHEAD: usize = 4;

pub async fn serve(daemon: &Arc<Daemon>, mut input: impl Input, mut output: impl Output) -> io::Result<()> {
    while let Some(line) = read_line(&mut input).await? {
        if !line.ends_with(b"\n") {
            let why = format!("a request is one whole line of {} MB at most", MAX_MESSAGE_BYTES >> 20);
            return write_line(&mut output, &Reply::Failed(Error::invalid(why))).await;
        }
        tokio::select! {
            written = reply(daemon, &line, &mut output) => written?,
            () = hung_up(&mut input) => break,
        }
    }
    Ok(())
}

async fn hung_up(input: &mut impl Input) {
    if input.fill_buf().await.is_ok_and(|next_request| !next_request.is_empty()) {
        std::future::pending().await
    }
}

async fn reply(daemon: &Arc<Daemon>, line: &[u8], output: &mut impl Output) -> io::Result<()> {
    let (sender, mut replies) = mpsc::channel(REPLIES_AHEAD);
    let mut answering = pin!(ask::contained(answer(daemon, line, sender)));
    let result = loop {
        tokio::select! {
            result = &mut answering => break result,
            Some(reply) = replies.recv() => write_line(output, &reply).await?,
        }
    };
    while let Ok(reply) = replies.try_recv() {
        write_line(output, &reply).await?;
    }
    write_line(output, &result.map_or_else(Reply::Failed, Reply::Done)).await
}

async fn answer(daemon: &Arc<Daemon>, line: &[u8], replies: Sender<Reply>) -> Result<Box<RawValue>, Error> {
    let waiting = Waiting {
        deadline: None,
        on_progress: &|progress| drop(replies.try_send(Reply::Progress(progress))),
    };
    match serde_json::from_slice(line).map_err(not_understood)? {
        Request::Status => Ok(raw(daemon.status())),
        Request::Stop => {
            daemon.stop.notify_one();
            std::future::pending().await
        }
        Request::Index { root } => ask::index(daemon, &checked(&root)?, waiting).await.map(raw),
        Request::Call { root, tool, arguments } => {
            let root = root.as_deref().map(checked).transpose()?;
            ask::tool(daemon, root.as_deref(), &tool, arguments, waiting).await.map(|reply| raw(reply.text))
        }
        Request::Manage { root, payload } => {
            let own = root.as_deref().map(checked).transpose()?;
            let find_root = |path: Option<&Path>| match path {
                Some(path) => daemon.projects.root_around(path, own.as_deref()),
                None => {
                    own.ok_or_else(|| Error::invalid("no project is chosen; go to one, or name one with -C"))
                }
            };
            management::run(daemon, payload, find_root).await.map(raw)
        }
        Request::Page { root, once } => {
            page::open(daemon, root.as_deref().map(checked).transpose()?, once).await.map(raw)
        }
        Request::Ask { root, question } => {
            ask::question(daemon, &checked(&root)?, read(question)?, waiting).await
        }
        Request::Stream { root, question } => {
            let chunks = replies.clone();
            let send = move |chunk| match chunks.blocking_send(Reply::Chunk(chunk)) {
                Ok(()) => ControlFlow::Continue(()),
                Err(_) => ControlFlow::Break(()),
            };
            ask::stream(daemon, &checked(&root)?, read(question)?, waiting, send).await
        }
    }
}

fn checked(root: &Path) -> Result<PathBuf, Error> {
    if root.is_relative() {
        return Err(Error::invalid(format!("the root {} must be an absolute path", root.display())));
    }
    root::choose(Some(root))
}

fn read(question: Value) -> Result<Question, Error> {
    serde_json::from_value(question).map_err(not_understood)
}

fn not_understood(cause: serde_json::Error) -> Error {
    Error::invalid(format!("the daemon does not know this request ({cause}); run `cgctl stop` and ask again"))
}
