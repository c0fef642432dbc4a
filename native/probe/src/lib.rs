//! The JVMTI agent that fingerprints shared state between tests.
