//! Greets one client, and hands its connection to the protocol that it asks for.

use std::io;
use std::sync::Arc;

use cgd::protocol::Error;
use cgd::protocol::wire::{self, Hello, MAX_MESSAGE_BYTES, Welcome};
use cgd::tools::ToolSet;
use serde::Serialize;
use tokio::io::{
    AsyncBufRead, AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader,
};

use crate::state::Daemon;
use crate::{control, mcp};

pub trait Input: AsyncBufRead + Send + Unpin + 'static {}
impl<T: AsyncBufRead + Send + Unpin + 'static> Input for T {}

pub trait Output: AsyncWrite + Send + Unpin + 'static {}
impl<T: AsyncWrite + Send + Unpin + 'static> Output for T {}

pub async fn serve(daemon: Arc<Daemon>, input: impl AsyncRead + Send + Unpin + 'static, output: impl Output) {
    if let Err(cause) = greet(daemon, BufReader::new(input), output).await {
        tracing::debug!("a connection ended early: {cause}");
    }
}

async fn greet(daemon: Arc<Daemon>, mut input: impl Input, mut output: impl Output) -> io::Result<()> {
    let Some(line) = read_line(&mut input).await? else { return Ok(()) };
    let refusal = match serde_json::from_slice(&line) {
        Ok(Hello::Control) => {
            write_line(&mut output, &daemon.welcome()).await?;
            return control::serve(&daemon, input, output).await;
        }
        Ok(Hello::Mcp { root: Some(root), .. }) if root.is_relative() => {
            Error::invalid(format!("the root {} must be an absolute path", root.display()))
        }
        Ok(Hello::Mcp { root, tools, is_guess }) => match tools.as_deref().map(ToolSet::parse).transpose() {
            Ok(tools) => {
                write_line(&mut output, &daemon.welcome()).await?;
                return mcp::serve(
                    daemon,
                    root.clone().filter(|_| !is_guess),
                    root,
                    tools.unwrap_or_default(),
                    input,
                    output,
                )
                .await;
            }
            Err(error) => error,
        },
        Err(cause) => Error::invalid(format!("not a greeting ({cause}); connect with cgd-client or cgctl")),
    };
    write_line(&mut output, &Welcome { refusal: Some(refusal), ..daemon.welcome() }).await
}

/// `None` at the end of input. A line over the limit comes cut short, without its newline.
pub async fn read_line(input: &mut impl Input) -> io::Result<Option<Vec<u8>>> {
    let mut line = Vec::new();
    input.take(MAX_MESSAGE_BYTES as u64).read_until(b'\n', &mut line).await?;
    Ok((!line.is_empty()).then_some(line))
}

pub async fn write_line(output: &mut impl Output, message: &(impl Serialize + Sync)) -> io::Result<()> {
    output.write_all(&wire::encode(message)?).await?;
    output.flush().await
}
