//! What a backend is told before it starts.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::time::Duration;

use jiff::tz::TimeZone;
use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::builtin::daily::Reward;
use crate::builtin::stamina::Stamina;
use crate::builtin::{boards, saves, shop, trade, wallet};
use crate::call::check_number;
use crate::engine::Nodes;
use crate::handler::{Handler, Handlers};
use crate::limits::{DEFAULT_SECRET_LIFE, DEFAULT_SIGNUPS_PER_HOUR, MAX_BATCH};
use crate::social::{friends, matches, parties};
use crate::tables::{Declared, Source};
use crate::wire::to_json;
use crate::{Access, Board, Call, Day, MatchMode, Refusal, Runs, Tokens, accounts, check_name};

/// The first words of the built-in handlers' names, with those kept for later.
const RESERVED: [&str; 13] = [
    "auth",
    "account",
    "wallet",
    "entitlements",
    "shop",
    "trade",
    "boards",
    "saves",
    "friends",
    "party",
    "match",
    "tables",
    "tickwire",
];

/// Why a backend could not start.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum StartError {
    /// A handler or setting has a mistake.
    #[error("{0}")]
    Setup(String),
    /// The tables have mistakes, one on each line.
    #[error("the tables cannot be used:\n{0}")]
    Tables(String),
    /// The database is out of reach, or of a newer format.
    #[error("cannot use the database {0}")]
    Database(String),
}

/// A game's handlers and tables, and the built-in services that it wants. Accounts and wallets are
/// always there.
#[must_use]
pub struct Backend {
    pub(crate) settings: Settings,
    pub(crate) handlers: Vec<Handler>,
    pub(crate) source: Source,
    pub(crate) tables: Vec<Declared>,
    pub(crate) database: Option<String>,
    mistakes: Vec<String>,
}

type Welcome = dyn Fn(&mut Call) -> Result<(), Refusal> + Send + Sync;
type Tradable = dyn Fn(&str) -> bool + Send + Sync;

pub(crate) struct Settings {
    pub welcome: Option<Box<Welcome>>,
    pub time_zone: TimeZone,
    pub stamina: Option<Stamina>,
    pub daily: Option<Box<Reward>>,
    pub boards: Vec<Board>,
    pub runs: Vec<Runs>,
    pub tradable: Option<Box<Tradable>>,
    pub tokens: Option<Tokens>,
    pub secret_life: Duration,
    pub signups_per_hour: u32,
    pub max_batch: usize,
    pub has_friends: bool,
    pub modes: Vec<MatchMode>,
    pub nodes: Option<Arc<dyn Nodes>>,
}

impl Settings {
    pub fn has_parties(&self) -> bool {
        self.has_friends || !self.modes.is_empty()
    }
}

/// What a backend has done since its start.
#[derive(Default)]
pub struct Meter {
    /// The calls that it has answered.
    pub calls: AtomicU64,
    /// Those of them that it refused.
    pub refusals: AtomicU64,
    /// Whether the last batch found the database away.
    pub is_down: AtomicBool,
}

impl Meter {
    pub(crate) fn count<T>(&self, reply: &Result<T, Refusal>) {
        self.calls.fetch_add(1, Relaxed);
        self.refusals.fetch_add(reply.is_err().into(), Relaxed);
    }
}

/// A [`Backend`] that has been checked.
pub(crate) struct Config {
    pub settings: Settings,
    pub handlers: Handlers,
    pub source: Source,
    pub tables: Vec<Declared>,
    pub meter: Meter,
}

impl Default for Backend {
    fn default() -> Self {
        Self::new()
    }
}

impl Backend {
    /// A backend with accounts and wallets, and nothing of a game's.
    pub fn new() -> Self {
        let (handlers, source, tables, database, mistakes) = Default::default();
        let settings = Settings {
            welcome: None,
            time_zone: TimeZone::UTC,
            stamina: None,
            daily: None,
            boards: Vec::new(),
            runs: Vec::new(),
            tradable: None,
            tokens: None,
            secret_life: DEFAULT_SECRET_LIFE,
            signups_per_hour: DEFAULT_SIGNUPS_PER_HOUR,
            max_batch: MAX_BATCH,
            has_friends: false,
            modes: Vec::new(),
            nodes: None,
        };
        Self { settings, handlers, source, tables, database, mistakes }
    }

    /// Adds a handler, with a number from 100 to `i32::MAX` and a name such as `scene.enter`.
    ///
    /// It may be run again if its transaction is, so it must act only through its [`Call`]. Handlers run
    /// one at a time, so it must not wait for anything.
    pub fn handler<
        A: DeserializeOwned + JsonSchema + 'static,
        R: Serialize + JsonSchema + 'static,
    >(
        mut self,
        number: u32,
        name: &str,
        access: Access,
        run: impl Fn(&mut Call, A) -> Result<R, Refusal> + Send + Sync + 'static,
    ) -> Self {
        self.mistakes.extend(check_number(name, number).err());
        if let Some((family, _)) =
            name.split_once('.').filter(|(family, _)| RESERVED.contains(family))
        {
            self.mistakes.push(format!(
                "{name} needs another name, since `{family}.` is for built-in handlers"
            ));
        }
        self.handlers.push(Handler::new(number, name, access, run));
        self
    }

    /// Runs this for each new account, as part of making it.
    pub fn welcome(
        mut self,
        hook: impl Fn(&mut Call) -> Result<(), Refusal> + Send + Sync + 'static,
    ) -> Self {
        self.settings.welcome = Some(Box::new(hook));
        self
    }

    /// Reads tables from an .xlsx or .csv file or a folder of them, and again whenever those change.
    pub fn tables(self, path: impl Into<PathBuf>) -> Self {
        Self { source: Source::Path(path.into()), ..self }
    }

    /// Reads tables from files that are built into the program, each given as its name and its content. They
    /// add to any that were embedded before.
    pub fn embed_tables(self, files: &[(&'static str, &'static [u8])]) -> Self {
        let earlier = if let Source::Embedded(earlier) = &self.source { &earlier[..] } else { &[] };
        Self { source: Source::Embedded([earlier, files].concat()), ..self }
    }

    /// Declares the type of a table's rows, for [`Call::table`]. Tables that do not fit it are refused.
    pub fn table<R: DeserializeOwned + Send + Sync + 'static>(self, name: &str) -> Self {
        self.checked_table(name, |_: &[R]| Ok(()))
    }

    /// The same, with a check of the game's own.
    pub fn checked_table<R: DeserializeOwned + Send + Sync + 'static>(
        mut self,
        name: &str,
        check: impl Fn(&[R]) -> Result<(), String> + Send + Sync + 'static,
    ) -> Self {
        self.tables.push(Declared::new(name, check));
        self
    }

    /// The zone whose midnights begin days and seasons, such as `Asia/Tokyo`. The default is UTC.
    pub fn time_zone(mut self, name: &str) -> Self {
        match TimeZone::get(name) {
            Ok(zone) => self.settings.time_zone = zone,
            Err(_) => {
                self.mistakes.push(format!("{name:?} is not a time zone such as Europe/Berlin"))
            }
        }
        self
    }

    /// Gives each account this much stamina, of which one comes back in every `refill`.
    pub fn stamina(mut self, full: u32, refill: Duration) -> Self {
        self.settings.stamina = Some(Stamina::new(full, refill));
        self
    }

    /// Runs this once on each day that a player is signed in, and pushes them what it returns.
    pub fn daily<R: Serialize>(
        mut self,
        reward: impl Fn(&mut Call, &Day) -> Result<R, Refusal> + Send + Sync + 'static,
    ) -> Self {
        self.settings.daily = Some(Box::new(move |call, day| to_json(&reward(call, day)?)));
        self
    }

    /// Opens a shop with the goods and prices of a table.
    pub fn shop(mut self, table: &str) -> Self {
        self.handlers.push(shop::handler(table));
        self.checked_table(table, shop::check)
    }

    /// Lets players trade the items for which `allows` is true.
    pub fn trade(mut self, allows: impl Fn(&str) -> bool + Send + Sync + 'static) -> Self {
        self.settings.tradable = Some(Box::new(allows));
        self.handlers.extend(trade::handlers());
        self
    }

    /// Adds a leaderboard.
    pub fn board(mut self, board: Board) -> Self {
        let is_twin = self.settings.boards.iter().any(|other| other.name == board.name);
        self.mistakes.extend(is_twin.then(|| format!("two boards are named {:?}", board.name)));
        self.mistakes
            .extend(check_name("a board's name", &board.name).err().map(|why| why.to_string()));
        self.settings.boards.push(board);
        self
    }

    /// Lets handlers start and finish [verified runs](Call::start_run) of a game.
    pub fn runs(mut self, runs: Runs) -> Self {
        self.mistakes.extend(runs.blueprint.as_ref().err().map(ToString::to_string));
        self.settings.runs.push(runs);
        self
    }

    /// Lets players keep saves.
    pub fn saves(mut self) -> Self {
        self.handlers.extend(saves::handlers());
        self
    }

    /// Lets players have friends, block others, and form parties.
    pub fn friends(mut self) -> Self {
        self.settings.has_friends = true;
        self
    }

    /// Lets players, alone or in parties, search for matches of a mode.
    pub fn matchmaking(mut self, mode: MatchMode) -> Self {
        let is_twin = self.settings.modes.iter().any(|other| other.name == mode.name);
        self.mistakes.extend(is_twin.then(|| format!("two modes are named {:?}", mode.name)));
        self.mistakes
            .extend(mode.check().err().map(|why| format!("the mode {:?}: {why}", mode.name)));
        self.settings.modes.push(mode);
        self
    }

    /// Lets players sign in with tokens from your own login service.
    pub fn tokens(mut self, tokens: Tokens) -> Self {
        self.settings.tokens = Some(tokens);
        self
    }

    /// For how long an unused secret stays valid. The default is 30 days. A guest's is their only way in,
    /// and never expires.
    pub fn secret_life(mut self, life: Duration) -> Self {
        self.settings.secret_life = life;
        self
    }

    /// How many accounts one address may make in an hour, and at once. The default is 1,000.
    pub fn signups_per_hour(mut self, count: u32) -> Self {
        self.settings.signups_per_hour = count;
        self
    }

    /// Stores in the PostgreSQL database at this `postgres://` URL, and not in SQLite.
    pub fn database(self, url: &str) -> Self {
        Self { database: Some(url.trim().into()), ..self }
    }

    /// Makes it one node's backend.
    #[doc(hidden)]
    pub fn among(mut self, nodes: Arc<dyn Nodes>) -> Self {
        self.settings.nodes = Some(nodes);
        self
    }

    /// The URL of its database, unless that is SQLite.
    #[doc(hidden)]
    pub fn database_url(&self) -> Option<&str> {
        self.database.as_deref()
    }

    /// The most calls in one transaction, for the benchmark to compare with.
    #[doc(hidden)]
    pub fn max_batch(mut self, calls: usize) -> Self {
        self.settings.max_batch = calls;
        self
    }

    /// The file or folder that tables are read from.
    #[doc(hidden)]
    pub fn tables_path(&self) -> Option<&std::path::Path> {
        if let Source::Path(path) = &self.source { Some(path) } else { None }
    }

    pub(crate) fn check(self) -> Result<Arc<Config>, StartError> {
        let Self { settings, mut handlers, source, tables, mistakes, .. } = self;
        if !mistakes.is_empty() {
            return Err(StartError::Setup(mistakes.join("; ")));
        }
        handlers.extend(accounts::handlers(settings.tokens.is_some()));
        handlers.extend(wallet::handlers());
        handlers.extend(boards::handlers().into_iter().filter(|_| !settings.boards.is_empty()));
        handlers.extend(friends::handlers().into_iter().filter(|_| settings.has_friends));
        handlers.extend(parties::handlers().into_iter().filter(|_| settings.has_parties()));
        handlers.extend(matches::handlers().into_iter().filter(|_| !settings.modes.is_empty()));
        handlers.sort_by_key(|handler| handler.number);
        let handlers = Handlers::new(handlers).map_err(StartError::Setup)?;
        Ok(Arc::new(Config { settings, handlers, source, tables, meter: Meter::default() }))
    }
}
