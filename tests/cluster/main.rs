//! Black-box tests of the chart, the image and the operator, on a real control plane with lab
//! VMs as its nodes. They run beside the VMs, one at a time, in the order of their names.

#![cfg(test)]

mod agent;
mod chart;
mod checks;
mod ci;
mod cloud;
mod cluster;
mod console;
mod experiments;
mod false_greens;
mod files_and_services;
mod guardrails;
mod hooks;
mod migration;
mod monitoring;
mod once;
mod operator;
mod operator_crashes;
mod plugin;
mod requests;
mod scale;
mod schedules;
mod servers;
mod services;
mod slow_agents;
mod stand_ins;
mod steps;
mod targets;
mod tutorial;
mod uninstall;
mod zones;
