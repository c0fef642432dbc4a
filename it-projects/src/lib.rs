//! Runs the installed plugins on copies of the samples.
