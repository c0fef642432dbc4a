//! Every number that the search was tuned to, with its reason. Times are in microseconds.

pub mod judge {
    /// A coin toss follows a draw of this length once in a thousand.
    pub const ROUNDS: usize = 10;
    /// So that a test which nearly always fails, or nearly never, cannot follow a lopsided draw.
    pub const FEWEST_OF_EACH: usize = 4;
    /// A second hearing would double the chances of a coin toss. With these it adds a thirtieth.
    pub const MORE_FOR_A_SECOND_HEARING: usize = 5;
    /// As many as for a first victim, on top of the failure that singled the test out.
    pub const OUTCOMES_FOR_A_FURTHER_TEST: usize = ROUNDS;
    /// One run of it takes as long as all the JVMs of a claim.
    pub const MICROS_OF_A_LONG_SUITE: u64 = 15_000_000;
    /// Its compilers take as much CPU time as its tests.
    pub const CORES_OF_A_FAITHFUL_JVM: usize = 2;
}

pub mod explore {
    /// With their reversals, the build's order and its reverse, this makes a sweep of six.
    pub const SHUFFLES: usize = 2;
    /// Of the sweep's orders, the probe watches this many. The others are free to carry disturbances.
    pub const WATCHED_ORDERS: usize = 2;
    /// Fresh JVMs for each of: tests that may race an initialiser, and tests with a record or in focus.
    pub const SHORT_RUNS: usize = 6;
    /// A suite gets one more JVM for races with initialisers for each such time that it takes.
    pub const MICROS_PER_RACE: u64 = 2_000_000;
    /// The first few users of a class show a spoilt initialiser as well as all of them.
    pub const USERS_BEHIND_A_RACE: usize = 40;
    /// Leads are followed between batches of this size, so that known failures need not be kept.
    pub const PAIR_ORDERS_AT_ONCE: usize = 16;
    /// How many causes may hide one behind the other.
    pub const ROUNDS_BEHIND: usize = 4;
    /// Where there are no quick orders to repeat without the culprits, this many watched ones are.
    pub const ORDERS_BEHIND: usize = 2;
}

pub mod aim {
    /// Runs with the whole suite behind the suspects. Suspects that fit in none still get their readers.
    pub const BROAD_RUNS: usize = 2;
    /// More would mostly undo each other.
    pub const SUSPECTS_IN_A_BROAD_RUN: usize = 24;
    /// What any aimed run may add, however quick the suite is: about the cost of starting its JVM.
    pub const LEAST_ALLOWANCE: u64 = 700_000;
    /// A pair that takes more than its share of the allowance would crowd out many quick ones.
    pub const FEWEST_PAIRS: u64 = 40;
}

pub mod costs {
    /// A typical unit test, for one that has not run.
    pub const UNTIMED: u64 = 2_000;
    /// Tests that take this long are worth the start of a second JVM, which would otherwise leave a core idle.
    pub const MICROS_FOR_ANOTHER_JVM: u64 = 2_000_000;
    /// What a framework spends on each class that it is handed.
    pub const CLASS_OVERHEAD: u64 = 1_500;
}

pub mod leads {
    /// How often one test is looked into. Each time may find another culprit.
    pub const ATTEMPTS: usize = 6;
    /// After this many failures that lead nowhere, the rest are only checked for chance, which takes few runs.
    pub const DEAD_ENDS: usize = 12;
    /// Likewise for failures in illegal orders, which are cheaper to try.
    pub const HINTS_TRIED: usize = 16;
    /// A test that keeps failing only in illegal orders is upset by the repeats in them.
    pub const IDLE_HINTS_PER_TEST: usize = 2;
    /// Tests that have never passed are tried alone in this many JVMs at a time, one for each class.
    pub const ALONE_RUNS: usize = 8;
    /// Unrelated leads are looked for among this many. Beyond them, failures are mostly echoes.
    pub const LEADS_WEIGHED: usize = 32;
}

pub mod guesses {
    /// After the probe's two likeliest writers, halving is the better bet.
    pub const SINGLE_GUESSES: usize = 2;
    /// As many as can be shrunk in about four halvings.
    pub const SUSPECTS_TOGETHER: usize = 12;
    /// How many tests that fail in the same way are pooled to rank classes. More add time and no certainty.
    pub const KIN: usize = 40;
}

pub mod shrink {
    /// Lines are split this many ways, which fills two rounds of two JVMs.
    pub const SETS_OF_SITES: usize = 4;
    /// Where no line breaks a test by itself, this many can still be read as one explanation.
    pub const MOST_JOINT_SITES: usize = 3;
}

pub mod victims {
    /// Later culprits of a cause seldom bring victims of their own.
    pub const CULPRITS_FANNED_OUT: usize = 3;
    /// Once with the tests in each direction, for cleaners among them.
    pub const IDLE_ROUNDS: usize = 2;
    /// Victims that take longer cost more in all of the judge's rounds than in a few JVMs of their own.
    pub const MICROS_WITH_THE_WITNESS: u64 = 600_000;
}

pub mod fan_out {
    /// Each round finds the victims behind one more layer of cleaners.
    pub const ROUNDS: usize = 3;
    /// Fewer tests than this are not worth another JVM.
    pub const SMALLEST_SHARE: usize = 200;
    /// How many times more the culprits' repeats may cost, once some test is known to clean up between them.
    pub const AMONG_CLEANERS: u64 = 10;
}

pub mod writers {
    /// Each takes a JVM or two. The rest wait until a failure points at them.
    pub const MOST_TRIED: usize = 24;
    /// Beyond this many, a few stand for each class, since a patch covers a whole class.
    pub const FEW_WRITERS: usize = 6;
    /// Two show whether the harm is the class's or one test's.
    pub const WRITERS_PER_CLASS: usize = 2;
    /// A writer may leave another value than the first culprit did, so it is given several victims to break.
    pub const VICTIMS_PER_WRITER: usize = 3;
}

pub mod twice {
    /// Each round finds the tests behind one more layer of those that break them.
    pub const ROUNDS: usize = 24;
    /// What repeating one class's fixtures for each of its tests may add: about as much as a few JVMs.
    pub const MICROS_FOR_FIXTURES: u64 = 4_000_000;
    /// Those that the judge let go get one more look, without the others.
    pub const PASSES: usize = 2;
}

pub mod disturbed {
    /// Past this many suspects in one class, some have to share a JVM.
    pub const MOST_LAYERS: usize = 16;
}

pub mod threads {
    /// A test that waits for the right thing for a second is sound. We hear of a wait only once it has begun.
    pub const GENEROUS: u64 = 900_000;
    /// A loop that checks results comes to its line less often.
    pub const LOOKS_OF_A_SPIN: u32 = 1000;
    /// All the holds of one test together, beyond its fixed sleeps and short limits. It leaves a generous limit room.
    pub const PATIENCE: u64 = 700_000;
    /// Behind a longer sleep, no machine is slow enough.
    pub const LONGEST_SLEEP: u64 = 10_000_000;
    /// A hold ends once all other threads have stood still for this long. A thread that was woken may wait for a core,
    /// which loses only a lead in a quick run, but a finding in a faithful one.
    pub const QUIET: u64 = 10_000;
    pub const QUIET_WHEN_FAITHFUL: u64 = 40_000;
    /// With nobody held, threads that all wait for each other this long will do so for ever.
    pub const STUCK: u64 = 500_000;
    /// A worker that sleeps for longer than this is one of a pool that has nothing to do.
    pub const IDLE: u64 = 20_000_000;
    /// What a hold costs where the test waits for it.
    pub const USUAL_HOLD: u64 = 15_000;
    /// More would mostly get in each other's way.
    pub const HOLDS_IN_A_RUN: usize = 10;
    /// Of those between two workers. A small test has no more, and a large one has too many to try one by one.
    pub const HOLDS_TRIED_SINGLY: usize = 4;
    /// Holds may take as long as the suite does and this much more. On two cores that is a plain build of a small project.
    pub const LEAST_ALLOWANCE: u64 = 8_000_000;
    /// Untried places get one part in this many of the time that is left, so that slow tests do not use up the later
    /// rounds of quick ones.
    pub const SHARE_OF_A_ROUND: u64 = 2;
    /// Likewise for the tests that have none.
    pub const SHARE_FOR_REPEATS: u64 = 5;
    /// About what its JVM takes to start.
    pub const START_OF_A_ROUND: u64 = 300_000;
    /// The first two and the last.
    pub const VISITS_TRIED: usize = 3;
    /// Tests that were written together have their faults in common.
    pub const ALLOWANCE_FOR_A_SUSPECT: u64 = 2_000_000;
    /// In which a server starts to listen.
    pub const MILLIS_OF_A_HEAD_START: u32 = 60;
    /// They load most of the classes that their classmates use.
    pub const TESTS_TO_WARM_UP: usize = 2;
    /// Each takes a JVM for each of its readers.
    pub const OUTLIVING_WORKERS: usize = 4;
    /// The most direct readers are the likeliest to mind.
    pub const READERS_BEHIND_A_WORKER: usize = 3;
    /// Of one round. Each may take the whole time limit again.
    pub const HANGS_TRIED_ALONE: usize = 3;
    /// They give a margin to within a sixteenth.
    pub const STEPS_TO_A_MARGIN: usize = 4;
    /// Threads are not scheduled more finely.
    pub const FINEST_MARGIN_MILLIS: u32 = 4;
}

pub mod inputs {
    /// A date that will pass takes the most: a year ahead, the nearest day, steps, and then days.
    pub const ROUNDS: usize = 4;
    /// With the next, a round may take half as long as the suite does and three seconds more.
    pub const LEAST_ALLOWANCE: u64 = 6_000_000;
    pub const SHARE_OF_A_ROUND: u64 = 2;
    /// So many quick tests get their answers whatever that takes, so that a busy machine finds what an idle one does.
    pub const QUICK_REQUESTS: usize = 40;
    pub const MICROS_OF_A_QUICK_TEST_UNDER_LOAD: u64 = 40_000;
    /// The first to format a date loads the data of a locale.
    pub const MICROS_OF_A_QUICK_TEST_IN_A_COLD_JVM: u64 = 600_000;
    /// Where there are no more than these, they may be slower.
    pub const FEW_REQUESTS: usize = 24;
    pub const MICROS_OF_ONE_OF_FEW: u64 = 300_000;
    /// The first few answers show how much of a test's time was the JVM's start.
    pub const MICROS_OF_ONE_OF_FEW_IN_A_COLD_JVM: u64 = 5_000_000;
    /// Seeds may take as long as the suite does and this much more, which is all of them for a few quick tests.
    pub const LEAST_ALLOWANCE_FOR_SEEDS: u64 = 12_000_000;
    /// A slower test would show too few seeds in that time to be worth it.
    pub const MICROS_OF_A_QUICK_TEST: u64 = 5_000;
    pub const MICROS_FOR_A_SLOW_TEST: u64 = 500_000;
    /// Only seeds come in greater numbers, and any part of them is of use.
    pub const MOST_IN_ONE_PIECE: usize = 64;
    /// What the runner and the engine spend on it.
    pub const LEAST_MICROS_OF_A_RUN: u64 = 300;
    /// About five full collections of a small heap.
    pub const MICROS_OF_COLLECTIONS: u64 = 100_000;
    /// Enough to warm the JVM up.
    pub const FIRST_SEEDS: usize = 8;
    /// They give a rate of one in six to within a third.
    pub const SEEDS_FOR_A_RATE: usize = 200;
    /// With fewer, a quick test gets more seeds.
    pub const FAILURES_FOR_A_RATE: usize = 2;
    /// One failure in a thousand then shows 49 times in 50.
    pub const MOST_SEEDS: usize = 4_000;
    /// A patch that changes nothing then gets through once in twenty thousand.
    pub const FAILURES_A_PATCH_AVOIDS: usize = 10;
    /// Few tests compare later ones.
    pub const READINGS_TRIED: u32 = 5;
    /// A probe for a free port, and two servers.
    pub const BINDS_TRIED: usize = 3;
    /// The JVM ends a test that long after its server has died.
    pub const MICROS_OF_A_WAIT_FOR_A_SERVER: u64 = 1_000_000;
    /// Longer than a cold JVM takes between two readings that a warm one makes at once.
    pub const MICROS_STANDING_STILL: u32 = 2_000_000;
    /// Any sleep is longer.
    pub const MICROS_OF_A_MILLISECOND: u32 = 950;
    /// A quick test may need some runs to get warm, and a core to itself, before two readings fit in one.
    pub const MILLISECONDS_TRIED: i64 = 16;
    /// A test that fails sooner more likely compares our clock with one that we did not see.
    pub const FIRST_DAY_OF_EXPIRY: u64 = 2;
    /// The square root of a year.
    pub const DAYS_IN_A_STEP: u64 = 19;
}

pub mod parallel {
    /// Each learns from the last which leads are needless, and costs the start of a JVM.
    pub const ROUNDS: usize = 3;
    /// Overlaps may take as long as the suite does and this much more.
    pub const LEAST_ALLOWANCE: u64 = 6_000_000;
    /// What the framework takes to find and start two tests.
    pub const MICROS_OF_AN_OVERLAP: u64 = 5_000;
    /// About a second's worth.
    pub const LEADS_IN_THE_FIRST_ROUND: usize = 200;
    /// However slow its tests are, so that a busy machine finds in a small suite what an idle one does.
    pub const FEWEST_LEADS_IN_A_ROUND: usize = 40;
    /// Of one thing. Thousands of tests may read the locale.
    pub const MOST_VICTIMS_TRIED: usize = 300;
    /// The patch locks all users of a thing, so more would only add time.
    pub const VICTIMS_OF_A_THING: usize = 8;
    /// Writers may leave different values.
    pub const CULPRITS_FOR_A_VICTIM: usize = 4;
    /// A victim's first overlap is that many times as likely to break it as its next.
    pub const VICTIMS_BEFORE_A_RETRY: usize = 4;
    /// A set-up, and the test's own change.
    pub const STEPS_TRIED: usize = 2;
    /// Each gets past one more overlap that spoils its JVM for the rest.
    pub const CHECKS: usize = 5;
    /// Of one thing, where none was confirmed among the others. The first may be the pair that spoilt the JVM.
    pub const PAIRS_JUDGED_ALONE: usize = 3;
    /// If no thread has run for this long, the other test cannot come.
    pub const QUIET: u64 = 150_000;
    /// Likewise where only threads run that are neither test's.
    pub const LONGEST_WAIT: u64 = 3_000_000;
}

pub mod kinds {
    /// With the reverse, as many as the sweep has quick orders.
    pub const SHUFFLES: usize = 2;
    /// One order in ten that breaks a test then shows two times in three.
    pub const THOROUGH_SHUFFLES: usize = 9;
    /// Two lists of two fields then differ in one of them seven times in eight.
    pub const FICKLE_SHUFFLES: usize = 3;
    /// For a test that failed under one shuffle, which gave its collections other orders when it ran alone.
    pub const SPARE_SHUFFLES: usize = 4;
    /// Few tests have more places for holds than fit in these.
    pub const ROUNDS_OF_HOLDS: usize = 8;
    /// How many times as many rounds a thorough search has.
    pub const THOROUGH_EFFORT: usize = 4;
}

pub mod chance {
    /// Faithful repeats for a test that failed once, which was more likely the machine than the test.
    pub const FEW_REPEATS: usize = 4;
    /// Enough for a rate to mean something.
    pub const REPEATS_FOR_A_RATE: usize = 10;
    /// For a test that failed more often. One failure in five then shows 99 times in 100.
    pub const MOST_REPEATS: usize = 20;
    /// A longer order costs as much as the sweep did, and is not worth repeating for a single failure.
    pub const SHORT_ORDER: usize = 12;
    /// A coin toss is then called broken once in a thousand.
    pub const FAILURES_OF_A_BROKEN_TEST: usize = 10;
    /// Each takes a JVM: to learn which tests leak between invocations, and then for each of those tests.
    pub const INVOCATIONS_TRIED_ALONE: usize = 12;
}

pub mod repeats {
    /// Enough to time the tests once the JVM is warm, and to see which of them hang or crash when repeated.
    pub const FIRST_REPEATS: usize = 3;
    /// One failure in a hundred then shows three times in four.
    pub const MOST_REPEATS: u64 = 150;
    /// About what two more JVMs would cost.
    pub const USUAL_MICROS: u64 = 2_000_000;
    /// Slow tests get this many, if that fits in the longest time.
    pub const LEAST_REPEATS: u64 = 20;
    /// Longer than this, fresh JVMs add little to the cost and tell more.
    pub const LONGEST_MICROS: u64 = 20_000_000;
}

pub mod state {
    /// State with more writers than this is a counter or a cache.
    pub const NOISY_WRITERS: usize = 30;
    /// How many of its writers are tried all the same.
    pub const NOISY_SUSPECTS: usize = 3;
    /// A reader does not take in more names for one cause.
    pub const MOST_NAMES: usize = 4;
    /// Each takes a run of the witness. After these, halving is the better bet.
    pub const GUESSES_TRIED: usize = 3;
    /// Enough to find two parts among a thousand.
    pub const RUNS_FOR_A_NAME: usize = 60;
    /// When more of the libraries' fields than this have changed, they are their caches.
    pub const FEW_IN_LIBRARIES: usize = 2;
    /// A risk with more writers than this is not worth a person's look.
    pub const MOST_WRITERS: usize = 5;
    /// Fields of one name that the same tests change, in more classes than this, mirror one setting.
    pub const MOST_NAMESAKES: usize = 3;
}
