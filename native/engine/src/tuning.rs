//! How much effort the goals spend beyond the search, each number with its reason. The core has those of the search.

pub mod explain {
    /// Each takes a JVM.
    pub const MOST_MEASURED: usize = 12;
    /// On top of the search's three, these leave a coin toss one chance in a thousand of passing for a real failure.
    pub const RUNS_FAILING: usize = 7;
    /// One failure in five then shows 24 times in 25.
    pub const RUNS_PASSING_ALONE: usize = 15;
    /// Each may be a whole build.
    pub const RUNS_PASSING_IN_ORDER: usize = 2;
    /// Each costs a run of its order. One cause mostly explains the rest.
    pub const CLUES_FOLLOWED: usize = 12;
    /// A build with more failures than this has one reason for most of them.
    pub const MOST_TESTS: usize = 20;
    /// Each keeps every core busy for seconds.
    pub const MOST_TESTS_UNDER_LOAD: usize = 3;
    /// A larger suite takes longer to sweep than all other steps do, so its sweep comes last.
    pub const UNITS_OF_A_SMALL_SUITE: usize = 200;
    /// Only a test that has been seen to pass is disturbed.
    pub const TRIES_FOR_A_PASS: usize = 3;
}

pub mod load {
    /// It takes two that differ to show chance, and the third is a second try.
    pub const JVMS: usize = 3;
    /// What the repeats of one JVM would take without the load.
    pub const MICROS_IN_A_JVM: u64 = 1_000_000;
    /// By then the JVM is warm, and later repeats are all alike.
    pub const MOST_REPEATS: u64 = 200;
    /// So that each of the test's threads has to wait its turn.
    pub const THREADS_FOR_A_CORE: usize = 2;
}

pub mod repair {
    /// How many candidates of one cause are run before only the last resorts are.
    pub const MAX_RUNS: usize = 20;
    /// The same for those of a leak that can be at most suggested. They are cures that have failed at the culprit.
    pub const MAX_DOUBTFUL_RUNS: usize = 8;
    /// How many more are run for a last resort, or to better a cleanup that leaves another value.
    pub const EXTRA_RUNS: usize = 4;
    /// Enough to try a joined cure without each of its parts.
    pub const MAX_SHRINKING_RUNS: usize = 16;
    /// Up to this many causes, each gets JVMs of its own.
    pub const MANY_CAUSES: usize = 8;
    /// A thread that is held loses its race nearly always, but not every time.
    pub const CONTROL_RUNS: usize = 3;
    /// How many runs the witnesses of a cause get to fail, as there may be several, or they may fail by chance.
    pub const MOST_RUNS: usize = 8;
    /// Stands in for the margin of a cause that has none.
    pub const USUAL_MARGIN_MILLIS: u32 = 100;
    /// A collision that breaks one run in three then shows 49 times in 50.
    pub const RUNS_IN_PARALLEL: usize = 10;
    /// Each may find one more thing on which the patched tests collide, and costs about three runs.
    pub const LOOKS_BEHIND_LOCKS: usize = 3;
    /// Before a patch is blamed for another test's failure. One that fails by chance then costs it at most once in sixty.
    pub const MORE_RUNS_UNPATCHED: usize = 4;
    /// A method that comes to declare an exception passes the duty on to its callers.
    pub const THROWS_ROUNDS: usize = 3;
}

pub mod cures {
    /// A reset in the set-up of more classes than this is not worth suggesting.
    pub const FEW_VICTIMS: usize = 2;
    /// Nobody would merge the same change to more classes than this.
    pub const MOST_CLASSES: usize = 10;
    /// Where more classes use a thing, and most only read it, it is easier to review and to keep right if only its writers are marked.
    pub const MOST_LOCKED_CLASSES: usize = 20;
    /// With this many writers for each other test, one lock on the class costs little time, and is far easier to review.
    pub const WRITERS_FOR_A_FREE_TEST: usize = 3;
    /// A longer slice is no longer a statement with its variables, but a test of its own.
    pub const MAX_SLICE: usize = 8;
    /// A patch that holds for half of all orders then gets through once in a thousand.
    pub const FRESH_ORDERS: usize = 10;
    /// Each is tried for all tests of a cause together.
    pub const MOST_REMEDIES: usize = 5;
    /// Short beside a test, and long beside a look.
    pub const POLL_MILLIS: u32 = 10;
    /// No build machine is that late, and a real failure still ends soon.
    pub const GENEROUS_MILLIS: u32 = 10_000;
    /// Twice the longest hold that a patch must outlast.
    pub const MARGINS: u32 = 20;
    /// Each is a candidate, and a format has few delimiters.
    pub const MOST_CHARACTERS: usize = 2;
}

pub mod replay {
    /// Enough to see a failure that comes one time in five, 99 times in 100.
    pub const TRIES_BY_CHANCE: usize = 20;
    /// A hold leaves little to chance.
    pub const TRIES_WITH_HOLDS: usize = 3;
}
