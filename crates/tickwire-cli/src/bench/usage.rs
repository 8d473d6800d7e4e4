//! What this process has used, apart from its children.

use std::time::Duration;

use anyhow::Result;

pub struct Usage {
    pub cpu: Duration,
    pub peak_bytes: u64,
}

#[cfg(unix)]
pub fn so_far() -> Result<Usage> {
    use nix::sys::resource::{UsageWho, getrusage};
    use nix::sys::time::TimeValLike;

    let usage = getrusage(UsageWho::RUSAGE_SELF)?;
    let micros = (usage.user_time() + usage.system_time()).num_microseconds();
    let unit = if cfg!(target_vendor = "apple") { 1 } else { 1024 };
    Ok(Usage {
        cpu: Duration::from_micros(micros as u64),
        peak_bytes: usage.max_rss() as u64 * unit,
    })
}

#[cfg(not(unix))]
pub fn so_far() -> Result<Usage> {
    anyhow::bail!("the benchmark runs on Linux and macOS")
}
