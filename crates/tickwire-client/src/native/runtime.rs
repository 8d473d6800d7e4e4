//! QUIC and WebRTC must answer their packets at once, however seldom a game draws. So one thread in the
//! background serves every such link of the process.

use std::sync::LazyLock;

use tokio::runtime::{Builder, Runtime};

pub(super) static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| {
    let runtime = Builder::new_multi_thread()
        .worker_threads(1)
        .thread_name("tickwire-links")
        .enable_all()
        .build();
    runtime.expect("the system gives a thread")
});
