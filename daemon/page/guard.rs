//! Decides who gets an answer. Other users of the machine can reach the port, and so can any web page.

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::{HeaderMap, HeaderName, HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use subtle::ConstantTimeEq;

use super::Page;
use super::api::Refusal;

/// Only the page's own files load, and no string can become markup.
const CONTENT_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
    connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \
    require-trusted-types-for 'script'; trusted-types 'none'";

const RESPONSE_HEADERS: [(&str, &str); 6] = [
    ("content-security-policy", CONTENT_POLICY),
    ("cache-control", "no-store"),
    ("cross-origin-opener-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
    ("referrer-policy", "same-origin"),
    ("x-content-type-options", "nosniff"),
];

/// `Origin` bars other sites. `Host` bars one whose own name has been made to resolve to loopback.
pub async fn same_origin(State(page): State<Arc<Page>>, request: Request, next: Next) -> Response {
    let mut response = if is_same_origin(request.headers(), page.port) {
        next.run(request).await
    } else {
        let message = format!("only requests to and from http://127.0.0.1:{} are served", page.port);
        Refusal(StatusCode::FORBIDDEN, message).into_response()
    };
    let header = |(name, value)| (HeaderName::from_static(name), HeaderValue::from_static(value));
    response.headers_mut().extend(RESPONSE_HEADERS.map(header));
    response
}

pub async fn token(State(page): State<Arc<Page>>, request: Request, next: Next) -> Response {
    if !has_token(request.headers(), &page.token) {
        let message = "the token is missing or wrong; `cgctl ui` prints it".to_owned();
        return ([(header::WWW_AUTHENTICATE, "Bearer")], Refusal(StatusCode::UNAUTHORIZED, message))
            .into_response();
    }
    // A page that someone is looking at keeps the daemon running.
    let _busy = page.daemon.activity.begin();
    next.run(request).await
}

/// Trades a ticket, which comes as the token would, for the token.
pub async fn redeem(
    State(page): State<Arc<Page>>,
    headers: HeaderMap,
) -> Result<axum::Json<String>, Refusal> {
    let mut tickets = page.tickets.lock();
    tickets.retain(|it| it.1 > std::time::Instant::now());
    let place = tickets.iter().position(|it| has_token(&headers, &it.0));
    tickets.remove(place.ok_or_else(|| {
        Refusal(StatusCode::UNAUTHORIZED, "this address has been used; run `cgctl ui` again".into())
    })?);
    Ok(axum::Json(page.token.clone()))
}

fn is_same_origin(headers: &HeaderMap, port: u16) -> bool {
    let is_ours = |address: &str| {
        ["127.0.0.1", "localhost"].iter().any(|name| address.eq_ignore_ascii_case(&format!("{name}:{port}")))
    };
    let is_our_origin = |origin: &HeaderValue| {
        origin.to_str().ok().and_then(|origin| origin.strip_prefix("http://")).is_some_and(is_ours)
    };
    text(headers, "host").is_some_and(is_ours) && headers.get_all(header::ORIGIN).iter().all(is_our_origin)
}

fn has_token(headers: &HeaderMap, token: &str) -> bool {
    let bearer = text(headers, "authorization")
        .and_then(|value| value.split_once(' '))
        .and_then(|(scheme, given)| scheme.eq_ignore_ascii_case("bearer").then_some(given));
    let mut offered = bearer.into_iter().chain(text(headers, "x-api-key"));
    offered.any(|given| given.trim().as_bytes().ct_eq(token.as_bytes()).into())
}

fn text<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok()
}
