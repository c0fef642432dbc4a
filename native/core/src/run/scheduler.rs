//! Lets many lines of inquiry advance side by side on one executor.
//!
//! Each is an `async` function that awaits its trials from a [`Queue`]. They all run on the caller's thread, and only
//! ever wait for a trial, so a simulated executor makes a whole search repeatable.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::pin::{Pin, pin};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::{Context, Wake, Waker};

use futures::channel::oneshot;
use futures::future::join_all;
use itertools::Itertools;
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;

use super::pool::{self, Pool};
use super::{Company, Executor, Halt, Purpose, Sample, Ticket, Trial, Trials};
use crate::Kind;
use crate::judge::{Claim, Proofs, judge};
use crate::suite::Suite;
use crate::tuning::judge::CORES_OF_A_FAITHFUL_JVM;

/// A suite, and the means to run it.
pub struct Scheduler<'a> {
    pub suite: Arc<Suite>,
    executor: Box<dyn Executor + 'a>,
    random: Xoshiro256PlusPlus,
}

/// The trials that are waiting for a JVM.
pub struct Queue {
    pub suite: Arc<Suite>,
    /// How many JVMs may run at once.
    pub width: usize,
    /// The judge usually goes last, so that more claims share its JVMs.
    pub judges_first: bool,
    pub random: RefCell<Xoshiro256PlusPlus>,
    /// The kinds under whose disturbance a JVM would not run, each with the reason. They count as not searched.
    pub refusals: RefCell<BTreeMap<Kind, String>>,
    waiting: RefCell<Vec<Request>>,
}

struct Request {
    trial: Arc<Trial>,
    reply: oneshot::Sender<Arc<Sample>>,
}

impl<'a> Scheduler<'a> {
    pub fn new(suite: Arc<Suite>, executor: Box<dyn Executor + 'a>, seed: u64) -> Self {
        Self { suite, executor, random: Xoshiro256PlusPlus::seed_from_u64(seed) }
    }

    pub fn width(&self) -> usize {
        self.executor.width()
    }

    pub fn queue(&mut self) -> Queue {
        let random = RefCell::new(Xoshiro256PlusPlus::from_rng(&mut self.random));
        let (suite, width) = (Arc::clone(&self.suite), self.width());
        Queue { suite, width, judges_first: false, random, refusals: RefCell::default(), waiting: RefCell::default() }
    }

    /// Carries `work` to its end. A halt drops it where it stands, so it keeps what it learns outside itself.
    pub fn drive<T>(&mut self, queue: &Queue, work: impl Future<Output = T>) -> Result<T, Halt> {
        let mut result = None;
        {
            let work = pin!(async { result = Some(work.await) });
            let mut stream = Stream { queue, work: Some(work), taken: HashMap::new(), tickets: 0 };
            stream.advance();
            self.executor.run(&mut stream)?;
        }
        Ok(result.expect("work only ever waits for trials"))
    }

    pub fn run(&mut self, trial: Trial) -> Result<Arc<Sample>, Halt> {
        Ok(self.run_all([trial])?.remove(0))
    }

    pub fn run_all(&mut self, trials: impl IntoIterator<Item = Trial>) -> Result<Vec<Arc<Sample>>, Halt> {
        let queue = self.queue();
        self.drive(&queue, join_all(trials.into_iter().map(|trial| queue.run(trial))))
    }

    pub fn judge_all(&mut self, claims: &[Claim]) -> Result<Vec<Proofs>, Halt> {
        let queue = self.queue();
        self.drive(&queue, join_all(claims.iter().map(|claim| judge(&queue, claim))))
    }
}

impl Queue {
    /// Always runs: the record is never a substitute for a repeat. Dropping the future stops the trial.
    pub async fn run(&self, trial: Trial) -> Arc<Sample> {
        let (reply, sample) = oneshot::channel();
        self.waiting.borrow_mut().push(Request { trial: Arc::new(trial), reply });
        sample.await.expect("a wanted trial is answered, or the work is dropped")
    }

    pub fn note_refusal(&self, sample: &Sample) {
        let kinds = sample.trial.setup.disturbance.factors.iter().map(|factor| factor.kind());
        self.refusals.borrow_mut().extend(kinds.filter_map(|kind| Some((kind, sample.refusal.clone()?))));
    }

    /// Lower goes first. A failure in hand is worth more than the hope of another.
    fn urgency(&self, purpose: Purpose) -> u8 {
        match purpose {
            Purpose::Judge if self.judges_first => 0,
            Purpose::Judge => 3,
            Purpose::Twice | Purpose::Delay | Purpose::Inputs | Purpose::Overlap | Purpose::AtOnce => 2,
            _ if purpose.explores() => 2,
            _ => 1,
        }
    }
}

struct Stream<'a> {
    queue: &'a Queue,
    work: Option<Pin<&'a mut (dyn Future<Output = ()> + 'a)>>,
    taken: HashMap<Ticket, Vec<Request>>,
    tickets: usize,
}

struct Woken(AtomicBool);

impl Wake for Woken {
    fn wake(self: Arc<Self>) {
        self.0.store(true, Ordering::Relaxed);
    }
}

impl Stream<'_> {
    /// Goes on until all of the work waits for trials.
    fn advance(&mut self) {
        let woken = Arc::new(Woken(AtomicBool::new(true)));
        let waker = Waker::from(Arc::clone(&woken));
        while woken.0.swap(false, Ordering::Relaxed) {
            self.work.take_if(|work| work.as_mut().poll(&mut Context::from_waker(&waker)).is_ready());
        }
        self.queue.waiting.borrow_mut().retain(|request| !request.reply.is_canceled());
        self.taken.retain(|_, requests| requests.iter().any(|request| !request.reply.is_canceled()));
    }

    /// A trial that is running may bring up another claim, which could share the judge's JVMs. A faithful JVM keeps
    /// two cores busy, so it is no way to fill one that is idle.
    fn judge_must_wait(&self) -> bool {
        !self.queue.judges_first
            && self.taken.len() + CORES_OF_A_FAITHFUL_JVM > self.queue.width
            && self.taken.values().flatten().any(|request| request.trial.purpose != Purpose::Judge)
    }
}

impl Trials for Stream<'_> {
    fn take(&mut self) -> Option<(Ticket, Arc<Trial>)> {
        let mut waiting = self.queue.waiting.borrow_mut();
        let must_wait = self.judge_must_wait();
        let can_pool = |trial: &Trial| trial.purpose == Purpose::Judge && matches!(trial.company, Company::Pooled(_));
        let ready = waiting.iter().enumerate().filter(|(_, request)| !(must_wait && can_pool(&request.trial)));
        let (first, _) = ready.min_by_key(|(_, request)| self.queue.urgency(request.trial.purpose))?;
        let mut requests = vec![waiting.remove(first)];
        let mut pool = Pool::new(&self.queue.suite, &requests[0].trial);
        requests.extend(waiting.extract_if(.., |request| pool.admit(&request.trial)));
        let trial = if requests.len() == 1 { Arc::clone(&requests[0].trial) } else { Arc::new(pool.into_trial()) };
        self.tickets += 1;
        self.taken.insert(Ticket(self.tickets), requests);
        Some((Ticket(self.tickets), trial))
    }

    fn answer(&mut self, ticket: Ticket, sample: Sample) {
        // The sweep first tries whose refusal it was, as its JVMs carry several kinds.
        if sample.trial.purpose != Purpose::Sweep {
            self.queue.note_refusal(&sample);
        }
        let requests = self.taken.remove(&ticket).unwrap_or_default();
        let trials = requests.iter().map(|request| Arc::clone(&request.trial)).collect_vec();
        for (request, own) in requests.into_iter().zip(pool::share_out(sample, &trials)) {
            // Its question may have been answered meanwhile.
            let _ = request.reply.send(own);
        }
        self.advance();
    }

    fn is_wanted(&self, ticket: Ticket) -> bool {
        self.taken.contains_key(&ticket)
    }

    fn backlog(&self) -> usize {
        self.queue.waiting.borrow().iter().map(|request| request.trial.setup.order.len()).sum()
    }
}
