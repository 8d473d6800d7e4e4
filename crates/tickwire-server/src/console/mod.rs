//! The operator's routes, each behind a token: the console's, and Prometheus's.

mod backend;
mod changes;
mod metrics;
mod questions;
mod rooms;

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;

use axum::extract::{DefaultBodyLimit, Path as Part, Query, Request, State};
use axum::http::StatusCode;
use axum::http::header::{CONTENT_SECURITY_POLICY, CONTENT_TYPE, WWW_AUTHENTICATE};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::{get, post};
use axum::{Extension, Json, Router};
use serde::Deserialize;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use tickwire::Refusal;
use tickwire_backend::transport::{MAX_REQUEST_BYTES, NodeId};

pub(crate) use self::questions::Question;
use self::rooms::{Kick, Place};
use crate::door::Door;
use crate::files::embedded;
use crate::http::Caller;
use crate::limits::MIN_TOKEN_BYTES;
use crate::services::{bearer, refuse};
use crate::{ServeError, secrets};

/// With `.server.` in their names they are never served.
const TOKEN_FILE: &str = "console.server.token";
const METRICS_TOKEN_FILE: &str = "metrics.server.token";
const POLICY: &str =
    "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

macro_rules! page {
    ($($name:literal)*) => { &[$(($name, include_bytes!(concat!("../../console/", $name))),)*] };
}

/// It holds nothing of the server's, so it needs no token, and asks for one.
const PAGE: &[(&str, &[u8])] = page! {
    "index.html" "console.css" "icon.svg" "console.js" "api.js" "dom.js" "chart.js"
    "views/nodes.js" "views/rooms.js" "views/room.js" "views/account.js" "views/services.js" "views/records.js"
};

/// It keeps only the tokens' hashes, so the time that a comparison takes tells nothing.
pub(crate) struct Console {
    operator: String,
    scraper: String,
}

fn hash(text: &str) -> String {
    hex::encode(Sha256::digest(text))
}

impl Console {
    pub fn new(door: &Door) -> Result<Option<Self>, ServeError> {
        let (Some(given), folder) = (&door.config.console, &door.config.data) else {
            return Ok(None);
        };
        let (file, unusable) =
            (folder.join(TOKEN_FILE), |error| ServeError::Folder(folder.into(), error));
        let token = match (given, &door.node, fs::read_to_string(&file)) {
            (Some(given), ..) => given.clone(),
            (_, Some(node), _) => node.token.clone(),
            (_, _, Ok(kept)) => kept,
            (_, _, Err(error)) if error.kind() == io::ErrorKind::NotFound => secrets::token(),
            (_, _, Err(error)) => return Err(unusable(error)),
        };
        let token = token.trim_start_matches('\u{feff}').trim();
        if token.len() < MIN_TOKEN_BYTES || !token.bytes().all(|byte| byte.is_ascii_graphic()) {
            let which = given.as_ref().map_or(format!("the token in {}", file.display()), |_| {
                "the console's token".into()
            });
            let message = format!(
                "{which} needs at least {MIN_TOKEN_BYTES} characters, of ASCII with no spaces"
            );
            return Err(ServeError::Setting(message));
        }
        // Prometheus should not be able to ban anyone.
        let for_metrics = hash(&format!("metrics {token}"));
        keep(&folder.join(METRICS_TOKEN_FILE), &for_metrics).map_err(unusable)?;
        if given.is_none() {
            keep(&file, token).map_err(unusable)?;
            tracing::info!("the console is at /console, and its token in {}", file.display());
        }
        Ok(Some(Self { operator: hash(token), scraper: hash(&for_metrics) }))
    }
}

fn keep(file: &Path, token: &str) -> io::Result<()> {
    let folder = file.parent().unwrap_or(file);
    if fs::read_to_string(file).is_ok_and(|kept| kept.trim() == token) {
        return Ok(());
    }
    fs::create_dir_all(folder)?;
    let mut draft = tempfile::Builder::new().prefix(".server.").tempfile_in(folder)?;
    writeln!(draft, "{token}")?;
    draft.as_file().sync_all()?;
    Ok(draft.persist(file).map(drop)?)
}

pub(crate) fn routes<S>(door: Arc<Door>, console: Arc<Console>) -> Router<S> {
    let api = Router::new()
        .route("/nodes", get(nodes))
        .route(
            "/rooms",
            get(async |door, Query(Search { q })| rows(door, Question::Rooms(q)).await),
        )
        .route(
            "/players",
            get(async |door, Query(Search { q })| rows(door, Question::Players(q)).await),
        )
        .route("/room", get(room))
        .route("/kick", post(kick))
        .route("/replays", get(async |door| rows(door, Question::Replays).await))
        .route("/replays/{name}", get(replay))
        .route("/changes", get(async |door| rows(door, Question::Changes).await))
        .route("/account", get(backend::account))
        .route("/save", get(backend::save))
        .route("/tables", get(backend::tables))
        .route("/tables/{name}", get(backend::table))
        .route("/handlers", get(backend::handlers))
        .route("/call", post(backend::call).layer(DefaultBodyLimit::max(MAX_REQUEST_BYTES)))
        .fallback(async || StatusCode::NOT_FOUND)
        .layer(from_fn_with_state(vec![console.operator.clone()], guard));
    let readers = vec![console.operator.clone(), console.scraper.clone()];
    let page = |file: &str| ([(CONTENT_SECURITY_POLICY, POLICY)], embedded(PAGE, file));
    Router::new()
        .route("/metrics", get(metrics::serve).layer(from_fn_with_state(readers, guard)))
        .nest("/console/api", api)
        .route("/console", get(async || Redirect::temporary("console/")))
        .route("/console/", get(async move || page("/")))
        .route("/console/page/{*file}", get(async move |Part(file): Part<String>| page(&file)))
        .with_state(door)
}

async fn guard(State(hashes): State<Vec<String>>, request: Request, next: Next) -> Response {
    match bearer(request.headers()) {
        Ok(Some(token)) if hashes.contains(&hash(token.trim())) => next.run(request).await,
        _ => {
            let why = "this needs the console's token, as `Authorization: Bearer TOKEN`";
            // By the realm, the page tells this from a handler's own refusal.
            (
                [(WWW_AUTHENTICATE, "Bearer realm=\"console\"")],
                refuse(&Refusal::new("bad_credentials", why)),
            )
                .into_response()
        }
    }
}

#[derive(Deserialize)]
struct Search {
    #[serde(default)]
    q: String,
}

/// The answer of each node that has one.
async fn ask(door: &Arc<Door>, question: &Question) -> BTreeMap<NodeId, Vec<u8>> {
    let own = question.answer(door, tickwire::engine::MAX_REPLAY_BYTES);
    let Some(node) = &door.node else {
        return own.await.map(|answer| (0, answer)).into_iter().collect();
    };
    let (own, mut answers) = tokio::join!(own, node.ask_the_others(question));
    answers.extend(own.map(|answer| (node.id(), answer)));
    answers
}

/// For a question that each node answers with a list. Each row is told its node.
async fn gather(door: &Arc<Door>, question: &Question) -> Vec<Value> {
    let rows_of = |(node, answer): (NodeId, Vec<u8>)| {
        let rows: Vec<serde_json::Map<_, _>> = serde_json::from_slice(&answer).unwrap_or_default();
        rows.into_iter()
            .map(move |row| row.into_iter().chain([("node".into(), node.into())]).collect())
    };
    ask(door, question).await.into_iter().flat_map(rows_of).map(Value::Object).collect()
}

async fn rows(State(door): State<Arc<Door>>, question: Question) -> Json<Vec<Value>> {
    Json(gather(&door, &question).await)
}

async fn nodes(State(door): State<Arc<Door>>) -> Json<Vec<Value>> {
    let mut nodes = gather(&door, &Question::Status).await;
    let mut silent = door.node.as_ref().map(|node| node.view.nodes()).unwrap_or_default();
    silent.retain(|(id, _)| !nodes.iter().any(|node| node["node"] == *id));
    let silent = silent
        .into_iter()
        .map(|(node, url)| json!({ "node": node, "url": url, "trouble": "silent", "history": [] }));
    nodes.extend(silent);
    Json(nodes)
}

fn missing(what: &str) -> Response {
    refuse(&Refusal::new("not_found", format!("there is no such {what}")))
}

async fn room(State(door): State<Arc<Door>>, Query(place): Query<Place>) -> Response {
    gather(&door, &Question::Room(place))
        .await
        .pop()
        .map_or(missing("room"), |it| Json(it).into_response())
}

async fn kick(
    State(door): State<Arc<Door>>,
    Extension(caller): Extension<Caller>,
    Json(kick): Json<Kick>,
) -> Response {
    let (details, at) = (json!(kick), door.clone());
    changes::record(&door, &caller, "kick", details, async move {
        let kicked = gather(&at, &Question::Kick(kick)).await.pop();
        kicked
            .map(|it| it.to_string())
            .ok_or_else(|| Refusal::new("not_found", "there is no such player"))
    })
    .await
}

async fn replay(State(door): State<Arc<Door>>, Part(name): Part<String>) -> Response {
    match ask(&door, &Question::Replay(name)).await.pop_first() {
        Some((_, bytes)) => ([(CONTENT_TYPE, "application/octet-stream")], bytes).into_response(),
        None => missing("replay, or it is another node's and too large to pass on"),
    }
}
