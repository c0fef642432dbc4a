//! The one search, for every kind of flakiness.
//!
//! It explores until tests fail, follows each failure to its factors or to chance, and has the judge confirm that. A
//! cause explains many failures at once, so the cost grows with the causes.

mod chance;
mod context;
mod disturbed;
mod explore;
mod findings;
mod inputs;
mod invocations;
mod names;
mod order;
mod own_faults;
mod parallel;
mod plan;
mod record;
mod repeats;
mod shard;
mod threads;
mod twice;

#[cfg(test)]
mod tests;

use std::collections::HashSet;
use std::rc::Rc;
use std::sync::Arc;

pub use findings::{Effort, Findings, ParallelEffort};
use futures::future::join;
pub use inputs::answers_for_a_patch;
pub use plan::{Breadth, Plan, Proposal};
pub use shard::Shard;

use self::context::{Background, Context, with_background};
use self::explore::{Blind, Sweep};
use self::order::OrderSearch;
use crate::cause::Cause;
use crate::run::{Halt, Sample, Scheduler};
use crate::state::ProjectCode;
use crate::suite::UnitId;
use crate::tuning::explore::ROUNDS_BEHIND;
use crate::tuning::judge::MICROS_OF_A_LONG_SUITE;

/// `baseline` is a run of a legal order, probed if possible. `tell` hears of a cause as soon as it is confirmed, when
/// it may still lack victims. After a halt the findings hold what was confirmed.
pub fn search(
    scheduler: &mut Scheduler,
    plan: &Plan,
    code: &dyn ProjectCode,
    baseline: Arc<Sample>,
    tell: &dyn Fn(&Cause),
) -> (Findings, Option<Halt>) {
    let mut queue = scheduler.queue();
    // Beside a long suite the judge's JVMs cost little, and a cause that waited for others would be told minutes late.
    queue.judges_first = plan.hurried || baseline.micros() > MICROS_OF_A_LONG_SUITE;
    let (cx, mut order) = (Context::new(&queue, plan, code, baseline, tell), OrderSearch::default());
    let halt = scheduler.drive(&queue, steps(&cx, &mut order)).err();
    order.hand_in(&cx);
    let mut found = findings::conclude(cx);
    let halt = halt.or_else(|| scheduler.drive(&queue, names::prove(&queue, plan, &mut found)).err());
    (found, halt)
}

/// Each exploration is followed by the shrinking of what failed in it. Claims wait for each other, to share the judge's JVMs.
async fn steps(cx: &Context<'_>, order: &mut OrderSearch) {
    with_background(async |later| {
        let mut sweep = Sweep::new(cx);
        observe(cx, &mut sweep, order, &later).await;
        let (kept_out, disturbed) = aim(cx, &sweep, order, &later).await;
        shrink(cx, &disturbed, order, &later).await;
        later.add(twice::search(cx, order.culprits()));
        later.add(aim_at_what_was_watched(cx, disturbed, order.culprits()));
        later.add(parallel::search(cx, order.culprits()));
        explore::every_pair(cx, order, &later).await;
        look_behind_culprits(cx, &sweep, kept_out, order, &later).await;
    })
    .await;

    // Judge what is left.
    order.settle(cx).await;
    order.hand_in(cx);
    disturbed::give_second_chances(cx).await;
    chance::judge(cx).await;
}

async fn observe<'a>(cx: &'a Context<'_>, sweep: &mut Sweep, order: &mut OrderSearch, later: &Background<'a>) {
    if cx.plan.hurried {
        order.take_hints(sweep.aim_at_the_likeliest(cx).await);
        order.follow_leads(cx, later).await;
    }
    sweep.watch(cx).await;
    order.follow_leads(cx, later).await;
}

/// Known culprits are kept out, since a test that one cause breaks cannot show another. Returns those, and the runs
/// that carried a disturbance.
async fn aim<'a>(
    cx: &'a Context<'_>,
    sweep: &Sweep,
    order: &mut OrderSearch,
    later: &Background<'a>,
) -> (HashSet<UnitId>, Vec<Rc<Blind>>) {
    let culprits = order.culprits();
    if culprits.is_empty() {
        let (hints, disturbed) = join(sweep.aim(cx, &culprits, None), sweep.finish(cx, &culprits)).await;
        order.take_hints(hints);
        return (culprits, disturbed);
    }
    // Where there is one culprit there are often more, which would spoil the rest of the sweep.
    let (hints, ()) = join(sweep.aim(cx, &culprits, None), sweep.repeat_the_baseline(cx, order)).await;
    order.take_hints(hints);
    order.follow_leads(cx, later).await;
    (order.culprits(), sweep.finish(cx, &order.culprits()).await)
}

async fn aim_at_what_was_watched(cx: &Context<'_>, disturbed: Vec<Rc<Blind>>, culprits: HashSet<UnitId>) {
    let watched = disturbed::watched(cx, &disturbed).await;
    join(inputs::search(cx, &watched, &culprits), threads::search(cx, &watched, &culprits)).await;
}

async fn shrink<'a>(cx: &'a Context<'_>, disturbed: &[Rc<Blind>], order: &mut OrderSearch, later: &Background<'a>) {
    for blind in disturbed {
        disturbed::follow(cx, blind, order, later).await;
    }
    order.follow_leads(cx, later).await;
}

/// Looks again wherever a culprit that was not yet `kept_out` stood in the way.
async fn look_behind_culprits<'a>(
    cx: &'a Context<'_>,
    sweep: &Sweep,
    mut kept_out: HashSet<UnitId>,
    order: &mut OrderSearch,
    later: &Background<'a>,
) {
    for _ in 0..ROUNDS_BEHIND {
        if cx.plan.brief || order.culprits() == kept_out {
            break;
        }
        kept_out = order.culprits();
        let (hints, disturbed) = sweep.repeat_what_was_masked(cx, order).await;
        order.take_hints(hints);
        shrink(cx, &disturbed, order, later).await;
    }
    order.find_the_last_victims(cx, later).await;
}
