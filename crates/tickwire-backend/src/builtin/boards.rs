//! Leaderboards. A rank is counted in the database's index, so it costs in proportion to itself.

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::page_size;
use crate::engine::World;
use crate::handler::Handler;
use crate::limits::{HEAVY, MAX_AMOUNT};
use crate::store::{account_id, params};
use crate::wire::shown;
use crate::{Access, AccountId, Call, Player, Refusal, check_name};

/// A leaderboard's rules. By default it keeps each player's highest score for ever, and only handlers
/// submit to it. Of equal scores the earlier ranks first.
#[derive(Clone, Debug)]
#[must_use]
pub struct Board {
    pub(crate) name: String,
    lowest_first: bool,
    adds_up: bool,
    trusts_clients: bool,
    seasons: Seasons,
}

/// When a [`Board`] begins afresh, by the game's time zone. Past seasons can still be read.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Seasons {
    /// Each day, named like `2030-01-31`.
    Daily,
    /// Each Monday, named like `2030-W05`.
    Weekly,
    /// Each month, named like `2030-01`.
    Monthly,
    /// Whenever you change this name. The default is `all`.
    Named(String),
}

impl Board {
    /// A board with this name.
    pub fn new(name: &str) -> Self {
        let seasons = Seasons::Named("all".into());
        Self {
            name: name.into(),
            lowest_first: false,
            adds_up: false,
            trusts_clients: false,
            seasons,
        }
    }

    /// The lowest score is the best, as for a time. Do not change this within a season.
    pub fn lowest_first(self) -> Self {
        Self { lowest_first: true, ..self }
    }

    /// A player's scores add up.
    pub fn adds_up(self) -> Self {
        Self { adds_up: true, ..self }
    }

    /// Clients may submit any score, with `boards.submit`.
    pub fn trusts_clients(self) -> Self {
        Self { trusts_clients: true, ..self }
    }

    /// When it begins afresh.
    pub fn seasons(self, seasons: Seasons) -> Self {
        Self { seasons, ..self }
    }

    fn season_on(&self, day: Date) -> String {
        match &self.seasons {
            Seasons::Daily => day.to_string(),
            Seasons::Weekly => day.strftime("%G-W%V").to_string(),
            Seasons::Monthly => day.strftime("%Y-%m").to_string(),
            Seasons::Named(name) => name.clone(),
        }
    }
}

impl World {
    /// A board, with the season that is asked for or else its present one.
    fn board(&self, name: &str, season: Option<String>) -> Result<(Board, String), Refusal> {
        let board = self.config.settings.boards.iter().find(|board| board.name == name);
        let board = board.ok_or_else(|| {
            Refusal::new("not_found", format!("there is no board {}", shown(name)))
        })?;
        let season = season.unwrap_or_else(|| board.season_on(self.today()));
        check_name("a season", &season).map(|()| (board.clone(), season))
    }
}

impl Player<'_> {
    /// Submits a score to a board's present season, and returns the score that then stands.
    pub fn submit_score(&mut self, board: &str, score: i64) -> Result<i64, Refusal> {
        let (board, season) = self.world.board(board, None)?;
        let place = |score: i64| if board.lowest_first { score } else { -score };
        let key = params![self.uid, &board.name, season];
        let query = "SELECT score FROM scores WHERE uid = $1 AND board = $2 AND season = $3";
        let before = self.world.store.sql.one(query, key.clone())?.map(|(score,)| score);
        let after = if board.adds_up { score.saturating_add(before.unwrap_or(0)) } else { score };
        if !(-MAX_AMOUNT..=MAX_AMOUNT).contains(&after) {
            return Err(Refusal::new("too_large", format!("a score is within {MAX_AMOUNT} of 0")));
        }
        if let Some(before) = before
            .filter(|&before| before == after || !board.adds_up && place(before) < place(after))
        {
            return Ok(before);
        }
        let row = [key, params![after, place(after), self.world.now.wall]].concat();
        self.sql().execute(
            "INSERT INTO scores VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT (uid, board, season)
             DO UPDATE SET score = excluded.score, place = excluded.place, at = excluded.at",
            row,
        )?;
        Ok(after)
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct PageQuery {
    board: String,
    /// The present one, without.
    season: Option<String>,
    /// How many of the best to pass over.
    #[serde(default)]
    offset: u32,
    limit: Option<u32>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct AroundQuery {
    board: String,
    season: Option<String>,
    limit: Option<u32>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Submission {
    board: String,
    score: i64,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct BoardName {
    board: String,
}

#[derive(Serialize, JsonSchema)]
struct BoardPage {
    season: String,
    entries: Vec<Ranked>,
}

#[derive(Serialize, JsonSchema)]
struct Ranked {
    /// From 1.
    rank: i64,
    uid: AccountId,
    name: Option<String>,
    score: i64,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct OwnScore {
    board: String,
    season: String,
    score: i64,
}

pub(crate) fn handlers() -> [Handler; 4] {
    [
        Handler::new(50, "boards.top", Access::PLAYER, top).costing(HEAVY),
        Handler::new(51, "boards.around", Access::PLAYER, around).costing(HEAVY),
        Handler::new(52, "boards.submit", Access::PLAYER, submit).costing(5),
        Handler::new(53, "boards.remove", Access::INTERNAL, remove),
    ]
}

fn page(
    call: &mut Call,
    board: &str,
    season: String,
    offset: i64,
    limit: u32,
) -> Result<BoardPage, Refusal> {
    let rows: Vec<(i64, String, i64)> = call.world.store.sql.fetch(
        "SELECT page.uid, name, score FROM (
             SELECT uid, place, at FROM scores WHERE board = $1 AND season = $2
             ORDER BY place, at, uid LIMIT $3 OFFSET $4
         ) AS page
         JOIN scores ON scores.uid = page.uid AND board = $1 AND season = $2
         JOIN accounts ON accounts.uid = page.uid
         ORDER BY page.place, page.at, page.uid",
        params![board, &season, limit, offset],
    )?;
    let read = |((uid, name, score), rank): ((_, String, _), _)| {
        Ok(Ranked {
            rank,
            uid: account_id(uid)?,
            name: Some(name).filter(|name| !name.is_empty()),
            score,
        })
    };
    Ok(BoardPage {
        season,
        entries: rows.into_iter().zip(offset + 1..).map(read).collect::<Result<_, Refusal>>()?,
    })
}

fn top(
    call: &mut Call,
    PageQuery { board, season, offset, limit }: PageQuery,
) -> Result<BoardPage, Refusal> {
    let (_, season) = call.world.board(&board, season)?;
    page(call, &board, season, offset.into(), page_size(limit)?)
}

fn around(
    call: &mut Call,
    AroundQuery { board, season, limit }: AroundQuery,
) -> Result<BoardPage, Refusal> {
    let ((_, season), limit) = (call.world.board(&board, season)?, page_size(limit)?);
    let key = params![call.uid()?, &board, &season];
    let sql = &mut call.world.store.sql;
    let own = sql.one(
        "SELECT place, at FROM scores WHERE uid = $1 AND board = $2 AND season = $3",
        key.clone(),
    )?;
    let Some::<(i64, i64)>((place, at)) = own else {
        return Ok(BoardPage { season, entries: Vec::new() });
    };
    let better = sql.count(
        "SELECT COUNT(*) FROM scores WHERE board = $2 AND season = $3 AND (place, at, uid) < ($4, $5, $1)",
        [key, params![place, at]].concat(),
    )?;
    page(call, &board, season, (better - i64::from(limit / 2)).max(0), limit)
}

fn submit(call: &mut Call, Submission { board, score }: Submission) -> Result<OwnScore, Refusal> {
    let (rules, season) = call.world.board(&board, None)?;
    if !rules.trusts_clients && call.is_from_client() {
        return Err(Refusal::new("internal_only", format!("only the server submits to {board}")));
    }
    Ok(OwnScore { score: call.me()?.submit_score(&board, score)?, board, season })
}

fn remove(call: &mut Call, BoardName { board }: BoardName) -> Result<(), Refusal> {
    let (_, season) = call.world.board(&board, None)?;
    let key = params![call.uid()?, board, season];
    call.me()?
        .sql()
        .execute("DELETE FROM scores WHERE uid = $1 AND board = $2 AND season = $3", key)
        .map(drop)
}

pub(crate) fn all(me: &mut Player) -> Result<Vec<OwnScore>, Refusal> {
    let query = "SELECT board, season, score FROM scores WHERE uid = $1 ORDER BY board, season";
    let rows = me.world.store.sql.fetch(query, params![me.uid])?;
    Ok(rows.into_iter().map(|(board, season, score)| OwnScore { board, season, score }).collect())
}
