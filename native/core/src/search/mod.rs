//! The one search, for every kind of flakiness.
//!
//! It explores until tests fail, follows each failure to its factors or to chance, and has the judge confirm that. A
//! cause explains many failures at once, so the cost grows with the causes.

mod chance;
mod context;
mod disturbed;
mod explore;
mod findings;
mod invocations;
mod order;
mod plan;
mod record;
mod repeats;
mod shard;
mod twice;

#[cfg(test)]
mod tests;

use std::sync::Arc;

pub use findings::{Effort, Findings};
use futures::future::join;
pub use plan::{Aimed, Breadth, Plan, Proposal};
pub use shard::Shard;

use self::context::{Context, with_background};
use self::explore::Sweep;
use self::order::OrderSearch;
use crate::cause::Cause;
use crate::run::{Halt, Sample, Scheduler};
use crate::state::ProjectCode;
use crate::tuning::explore::ROUNDS_BEHIND;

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
    queue.judges_first = plan.hurried;
    let (cx, mut order) = (Context::new(&queue, plan, code, baseline, tell), OrderSearch::default());
    let halt = scheduler.drive(&queue, steps(&cx, &mut order)).err();
    order.hand_in(&cx);
    (findings::conclude(cx), halt)
}

/// Each exploration is followed by the shrinking of what failed in it. The judge works meanwhile, on spare JVMs.
async fn steps(cx: &Context<'_>, order: &mut OrderSearch) {
    with_background(async |later| {
        let mut sweep = Sweep::new(cx);
        if cx.plan.hurried {
            order.take_hints(sweep.aim_at_the_likeliest(cx).await);
            order.follow_leads(cx, &later).await;
        }

        // Observe.
        sweep.watch(cx).await;
        order.follow_leads(cx, &later).await;

        // Aim. Known culprits are kept out of the way, since a test that one cause breaks cannot show another.
        let mut culprits = order.culprits();
        let (hints, mut disturbed) = if culprits.is_empty() {
            join(sweep.aim(cx, &culprits, None), sweep.finish(cx, &culprits)).await
        } else {
            order.take_hints(sweep.aim(cx, &culprits, None).await);
            order.follow_leads(cx, &later).await;
            culprits = order.culprits();
            (Vec::new(), sweep.finish(cx, &culprits).await)
        };
        order.take_hints(hints);

        // Shrink, and look again wherever a new culprit stood in the way.
        for round in 0..=ROUNDS_BEHIND {
            for blind in &disturbed {
                disturbed::follow(cx, blind, order, &later).await;
            }
            order.follow_leads(cx, &later).await;
            if round == 0 {
                later.add(twice::search(cx, order.culprits()));
                later.add(disturbed::aim(cx, disturbed, order.culprits()));
                explore::every_pair(cx, order, &later).await;
            }
            if round == ROUNDS_BEHIND || cx.plan.brief || order.culprits() == culprits {
                break;
            }
            culprits = order.culprits();
            let hints;
            (hints, disturbed) = sweep.repeat_what_was_masked(cx, order).await;
            order.take_hints(hints);
        }
    })
    .await;

    // Judge what is left.
    order.settle(cx).await;
    order.hand_in(cx);
    disturbed::give_second_chances(cx).await;
    chance::judge(cx).await;
}
