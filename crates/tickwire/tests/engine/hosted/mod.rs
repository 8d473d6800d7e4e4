//! Rooms that players host, with the real relay and a stand-in for WebRTC.

mod camp;
mod mesh;
mod migration;
mod paths;
mod relay;
mod rooms;
mod worlds;
