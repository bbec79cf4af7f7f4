//! A fault, as the engine reads it.

use std::fmt::{Display, Write};

use faultd_proto::jvm::{self, library};
use faultd_proto::time;
use faultd_proto::v1::fault::Kind;
use faultd_proto::v1::jvm_pressure_fault::Load;
use faultd_proto::v1::{CallChoice, JvmAction, JvmCallFault, JvmMethodFault, JvmPressureFault};

use super::Measure;
use crate::Result;
use crate::error::error;

const DEFAULT_MESSAGE: &str = "injected by faultd";

/// A memory is filled no further, unless an OutOfMemoryError is allowed.
const SAFE_PERCENT: f64 = 90.0;

#[derive(Debug, Clone, Default)]
pub struct Request {
    /// Keys and values in turn, each ended by NUL, which no valid request holds.
    pub(super) text: String,
    pub measure: Measure,
    /// Set if it fills a memory only to this percentage, which is less than was asked for.
    pub lowered_to: Option<f64>,
}

impl Request {
    pub fn of(fault: &Kind) -> Result<Self> {
        let mut request = Self::default();
        match fault {
            Kind::JvmMethod(method) => request.add_method(method)?,
            Kind::JvmCall(call) => request.add_call(call)?,
            Kind::JvmPressure(pressure) => request.add_pressure(pressure)?,
            Kind::JvmAttach(_) => {}
            _ => return Err(error!(Invalid, "that fault does not act inside a JVM")),
        }
        Ok(request)
    }

    /// A load stops growing once the node has no more than so many bytes available.
    pub fn leave_available(&mut self, bytes: u64) {
        self.set("least-available-kib", bytes >> 10);
    }

    /// A load stops growing once so much of the process is resident.
    pub fn limit_pages(&mut self, pages: u64) {
        self.set("most-pages", pages);
        self.set("page-bytes", rustix::param::page_size());
    }

    fn set(&mut self, key: &str, value: impl Display) {
        // Writing to a string cannot fail.
        let _ = write!(self.text, "{key}\0{value}\0");
    }

    fn set_some(&mut self, key: &str, value: Option<impl Display>) {
        if let Some(value) = value {
            self.set(key, value);
        }
    }

    fn switch(&mut self, key: &str, is_on: bool) {
        self.set_some(key, is_on.then_some(""));
    }

    /// All that follows belongs to the row.
    fn start_row(&mut self, types: &[String], methods: &[String], has_subtypes: bool) {
        self.switch("row", true);
        self.set("types", types.join(" "));
        self.set("methods", methods.join(" "));
        self.switch("subtypes", has_subtypes);
    }

    fn add_action(&mut self, action: Option<&JvmAction>) -> Result<()> {
        let action = action.cloned().unwrap_or_default();
        let given = |text: String| Some(text).filter(|text| !text.is_empty());
        self.measure = Measure::Calls;
        self.set("delay", time::duration(action.delay).as_nanos());
        self.set("jitter", time::duration(action.jitter).as_nanos());
        if let Some(exception) = given(action.exception) {
            self.set("throw", jvm::class_name(&exception)?);
        }
        self.switch("throw-declared", action.throw_declared);
        self.set(
            "message",
            given(action.message).unwrap_or(DEFAULT_MESSAGE.into()),
        );
        self.switch("allow-undeclared", action.allow_undeclared);
        self.set_some("return", given(action.return_value));
        self.switch("after", action.after);
        Ok(())
    }

    fn add_choice(&mut self, choice: Option<CallChoice>, allow_unloaded: bool) {
        self.switch("allow-unloaded", allow_unloaded);
        let choice = choice.unwrap_or_default();
        self.set("skip", choice.skip);
        self.set_some("step", choice.step);
        self.set_some("percent", choice.percent);
        self.set_some("count", choice.count);
    }

    fn add_method(&mut self, fault: &JvmMethodFault) -> Result<()> {
        self.add_action(fault.action.as_ref())?;
        self.add_choice(fault.choice, fault.allow_unloaded);
        let class = jvm::class_name(&fault.class_name)?;
        self.start_row(&[class], &[jvm::method(&fault.method)?], fault.subclasses);
        Ok(())
    }

    fn add_call(&mut self, fault: &JvmCallFault) -> Result<()> {
        self.add_action(fault.action.as_ref())?;
        self.add_choice(fault.choice, fault.allow_unloaded);
        self.set("library", &fault.library);
        if fault.exhaust {
            self.measure = Measure::Connections;
            self.set_some("pool-size", library::named(&fault.library)?.size.as_ref());
        }
        for (key, glob) in &fault.matchers {
            self.set(&format!("match.{key}"), glob);
        }
        for (key, regex) in &fault.regex_matchers {
            self.set(&format!("regex.{key}"), regex);
        }
        for row in library::rows(fault)? {
            self.start_row(&row.types, &row.methods, true);
            self.switch("remembers", row.remembers);
            for (key, expression) in &row.read {
                self.set(&format!("read.{key}"), expression);
            }
        }
        Ok(())
    }

    fn add_pressure(&mut self, fault: &JvmPressureFault) -> Result<()> {
        self.switch("allow-oom", fault.allow_oom);
        self.set_some("at-most", fault.at_most_bytes);
        self.set_some("count", fault.count);
        match fault.load {
            Some(Load::Heap(percent)) => self.fill("heap", percent, fault),
            Some(Load::DirectMemory(percent)) => self.fill("direct-memory", percent, fault),
            Some(Load::Metaspace(percent)) => self.fill("metaspace", percent, fault),
            Some(Load::CodeCache(percent)) => self.fill("code-cache", percent, fault),
            Some(Load::Threads(count)) => self.add_threads("threads", "threads", count),
            Some(Load::BusyThreads(count)) => self.add_threads("cpu", "threads", count),
            Some(Load::Cpu(percent)) => self.add_threads("cpu", "percent", percent),
            Some(Load::FullGc(interval)) => {
                self.measure = Measure::Collections;
                self.set("load", "full-gc");
                self.set("interval", time::duration(Some(interval)).as_nanos());
            }
            None => return Err(error!(Invalid, "give a load, such as heap")),
        }
        Ok(())
    }

    fn fill(&mut self, memory: &str, percent: f64, fault: &JvmPressureFault) {
        self.measure = Measure::Memory(memory.to_owned());
        self.lowered_to = (percent > SAFE_PERCENT && !fault.allow_oom).then_some(SAFE_PERCENT);
        self.set("load", memory);
        self.set("percent", self.lowered_to.unwrap_or(percent));
    }

    fn add_threads(&mut self, load: &str, key: &str, amount: impl Display) {
        self.measure = Measure::Threads;
        self.set("load", load);
        self.set(key, amount);
    }
}
