// Written by `tickwire tables export`. Change the sheets, not this file.

#[allow(dead_code, missing_docs, nonstandard_style, clippy::all)]
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct TowersRow {
    pub id: String,
    pub name: String,
    pub cost: i64,
    pub range: f64,
    pub damage: i64,
    pub reload_seconds: f64,
}

#[allow(dead_code, missing_docs, nonstandard_style, clippy::all)]
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct EnemiesRow {
    pub id: String,
    pub name: String,
    pub health: i64,
    pub speed: f64,
    pub bounty: i64,
}

#[allow(dead_code, missing_docs, nonstandard_style, clippy::all)]
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct WavesRow {
    pub number: i64,
    pub enemy: String,
    pub count: i64,
    pub gap_seconds: f64,
    pub toughness: f64,
}

#[allow(dead_code, missing_docs, nonstandard_style, clippy::all)]
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct DefenceRow {
    pub id: String,
    pub gold: i64,
    pub lives: i64,
    pub score_per_gem: i64,
}
