//! Times sketchbuf beside its peers. `cargo xtask bench` builds this, runs it and reads its rows.
//!
//! A family (`families/`) says what is timed, through a trait that our sketches (`ours.rs`) and
//! the peers (`peers/`) implement. Adding either takes that impl and a line in the family's list.

mod allocator;
mod families;
mod feed;
mod keys;
mod matrix;
mod ours;
mod peers;
mod protocol;
#[allow(dead_code, reason = "the live checks use the rest")]
#[path = "../../xtask/interop/src/live/server.rs"]
mod redis_server;
mod scale;
mod sketch;
mod suite;
mod timing;
mod way;
mod workload;

use std::error::Error;

fn main() -> Result<(), Box<dyn Error>> {
    let settings = std::env::args()
        .nth(1)
        .ok_or("run this through `cargo xtask bench`")?;
    let settings: protocol::Settings = serde_json::from_str(&settings)?;
    if settings.scale {
        scale::run();
        return Ok(());
    }
    let mut suite = suite::Suite::new(settings)?;
    families::filter::run(&mut suite);
    families::distinct::run(&mut suite);
    families::exaloglog::run(&mut suite);
    families::frequency::run(&mut suite);
    families::min_value::run(&mut suite);
    families::bitmap::run(&mut suite);
    families::scalable::run(&mut suite);
    families::image::run(&mut suite);
    families::interop::run(&mut suite);
    families::top_k::run(&mut suite);
    families::alone::run(&mut suite);
    families::whole::run(&mut suite);
    families::threads::run(&mut suite);
    Ok(())
}
