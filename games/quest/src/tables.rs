// Written by `tickwire tables export`. Change the sheets, not this file.

#[allow(dead_code, missing_docs, nonstandard_style, clippy::all)]
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct AwardsRow {
    pub gold: i64,
    pub name: String,
    pub rarity: AwardsRowRarity,
}

#[allow(dead_code, missing_docs, nonstandard_style, clippy::all)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub enum AwardsRowRarity {
    #[serde(rename = "common")]
    Common,
    #[serde(rename = "rare")]
    Rare,
    #[serde(rename = "epic")]
    Epic,
}

#[allow(dead_code, missing_docs, nonstandard_style, clippy::all)]
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct RulesRow {
    pub id: String,
    pub scene_cost: i64,
    pub scene_seconds: i64,
    pub speed: i64,
    pub boots_speed: i64,
}

#[allow(dead_code, missing_docs, nonstandard_style, clippy::all)]
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct ShopRow {
    pub id: String,
    pub name: String,
    pub price: i64,
    pub currency: String,
    pub item: Option<String>,
    pub amount: Option<i64>,
    pub entitlement: Option<String>,
    pub limit: Option<i64>,
}
