//! The product as users run it, on the builds in `samples/`. One module for each topic.

mod bad_days;
mod daily;
mod databases;
mod explain_on_demand;
mod frameworks;
mod gradle;
mod inputs;
mod kinds;
mod manual;
mod matrix;
mod maven_plugin;
mod maven_reactor;
mod maven_settings;
mod outside;
mod parallel;
mod registries;
mod release;
mod repair;
mod secrets;
mod state;
mod stored_files;
mod threads;
mod timing_repair;
mod unruly_tests;
mod verdicts;
mod verified;
