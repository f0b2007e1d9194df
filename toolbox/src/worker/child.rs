//! The worker's side: running the one job that it is sent.

use std::cell::RefCell;
use std::fs::File;
use std::io::{self, BufReader, BufWriter, Stdin, Write};
use std::mem::ManuallyDrop;
use std::os::fd::AsFd;
use std::path::Path;
use std::rc::Rc;

use synsema_bytecode::Program;
use synsema_bytecode::capability::{FlowRules, Grant, parse_cap_item};
use synsema_runtime::internal::{
    AnnouncedRequest, FirstStep, PrivateUse, StepDescription, Verdict, WayOut,
};
use synsema_runtime::{
    Budgets, Cause, Confinement, Error, Event, FileChange, Gate, Host, Limit, Location, Output,
    Protection, Step, Supervisor, Variables, Watch,
};

use super::Protected;
use super::protocol::{self, Hello, Job, Leave, Message, Reads, Ruling};

/// Serves the one call that arrives on standard input.
///
/// It confines this process for good and takes over its budgets, so the process must end after it.
/// On Linux it is killed if the thread that started it ends first.
pub fn serve_call() -> io::Result<()> {
    #[cfg(target_os = "linux")]
    {
        // It was started as `/proc/self/exe`, and `ps` would list it as `exe`.
        rustix::thread::set_name(c"synsema")?;
        super::warm::fork_if_warm()?;
        // A tool that is only computing would otherwise outlive a killed parent, up to its timeout.
        rustix::process::set_parent_process_death_signal(Some(rustix::process::Signal::KILL))?;
    }
    let mut input = BufReader::new(io::stdin());
    let mut output = BufWriter::new(unbuffered(io::stdout())?);
    // This also fails if the parent died too early for the signal above.
    Hello::send(&mut output)?;
    Hello::receive(&mut input)?;
    let job: Job = protocol::receive(&mut input)?;

    // A forked worker is still in the folder of its warm process.
    std::env::set_current_dir(&job.protected.toolbox)?;
    let parent = Parent(Rc::new(Connection {
        input: RefCell::new(input),
        output: RefCell::new(output),
        protected: job.protected.clone(),
        reads: job.reads,
        first_step: job.first_step.clone(),
    }));
    let ending = run(&job, &parent)?;
    parent.send(&ending)
}

/// Runs the job under its budgets, and gives the last message.
fn run(job: &Job, parent: &Parent) -> io::Result<Message> {
    let _watch = start_watch(job)?;
    // The end of the process frees all this at once.
    let program = ManuallyDrop::new(Program::from_bytes(&job.bytecode).map_err(io::Error::other)?);
    let mut gate = ManuallyDrop::new(Gate::new(host(job, parent)?));

    let budgets = Budgets::default();
    Ok(match synsema_runtime::call(&program, &mut gate, budgets, &job.task, &job.arguments) {
        Ok(returned) => Message::Done {
            output: returned.output,
            is_json: returned.is_json,
            changes: returned.changes,
        },
        Err(error) => failure(&error),
    })
}

fn host(job: &Job, parent: &Parent) -> io::Result<Host> {
    let mut host = Host::new(&job.protected.toolbox);
    host.variables = Variables::Given(job.variables.clone());
    let anchors = host.anchors();
    let grants = |items: &[String]| -> io::Result<Vec<Grant>> {
        items.iter().map(|item| parse_cap_item(item, &anchors).map_err(io::Error::other)).collect()
    };
    host.caller_grants = job.caller_grants.as_deref().map(grants).transpose()?;
    host.flow_rules = FlowRules { private: grants(&job.private)?, trusted: grants(&job.trusted)? };
    host.request_rules = job.request_rules.clone();
    host.confinement =
        if job.no_kernel_wall { Confinement::Waived } else { Confinement::CeilingWithoutWrites };
    host.protects_stores = job.protects_stores;
    host.output = Output::Streamed;
    host.stdout = Box::new(parent.clone());
    host.stderr = Box::new(parent.clone());
    host.supervisor = Some(Box::new(parent.clone()));
    Ok(host)
}

fn failure(error: &Error) -> Message {
    let is_over_budget = matches!(error.cause(), Cause::Limit(_));
    let error = match error.location() {
        Some(Location { file, line, .. }) => format!("{file}:{line}: {error}"),
        None => error.to_string(),
    };
    Message::Failed { error, is_over_budget }
}

/// A budget can run out in the middle of a message, so that is told on standard error.
fn start_watch(job: &Job) -> io::Result<Watch> {
    let mut stderr = unbuffered(io::stderr())?;
    Watch::start(Some(job.timeout), Some(job.max_memory_bytes), move |limit: Limit| {
        // If the stream is gone, the exit status is left to say it.
        _ = write!(stderr, "{limit}");
    })
}

/// A standard stream with no lock and no buffering by lines.
fn unbuffered(stream: impl AsFd) -> io::Result<File> {
    Ok(stream.as_fd().try_clone_to_owned()?.into())
}

/// The other end of the pipes, as the run's supervisor and as its output.
#[derive(Clone)]
struct Parent(Rc<Connection>);

struct Connection {
    input: RefCell<BufReader<Stdin>>,
    output: RefCell<BufWriter<File>>,
    protected: Protected,
    reads: Reads,
    first_step: FirstStep,
}

impl Parent {
    /// Sends a message, and waits for leave to go on if the message needs it.
    fn send(&self, message: &Message) -> io::Result<()> {
        protocol::send(&mut *self.0.output.borrow_mut(), message)?;
        if message.awaits_leave(self.0.reads) {
            let Leave = protocol::receive(&mut *self.0.input.borrow_mut())?;
        }
        Ok(())
    }

    fn report(&self, message: &Message) -> Result<(), String> {
        self.send(message).map_err(unreachable_parent)
    }
}

fn unreachable_parent(fault: io::Error) -> String {
    format!("cannot reach the calling process: {fault}")
}

impl Supervisor for Parent {
    fn protection(&self, path: &Path) -> Protection {
        self.0.protected.protection(path)
    }

    fn hears_reads(&self) -> bool {
        self.0.reads != Reads::Unreported
    }

    fn first_step(&self) -> FirstStep {
        self.0.first_step.clone()
    }

    fn hear_step(
        &self,
        step: Step,
        changes: Vec<FileChange>,
        description: Option<StepDescription>,
    ) -> Result<(), String> {
        self.report(&Message::Step { step, changes, description })
    }

    fn hear_request(&self, request: AnnouncedRequest) -> Result<(), String> {
        self.report(&Message::Request(request))
    }

    fn hear_private_use(&self, used: PrivateUse) -> Result<(), String> {
        self.report(&Message::PrivateUse(used))
    }

    fn holds(&self, way_out: WayOut) -> Result<bool, String> {
        self.report(&Message::WayOut(way_out))?;
        let Ruling { is_held } =
            protocol::receive(&mut *self.0.input.borrow_mut()).map_err(unreachable_parent)?;
        Ok(is_held)
    }

    fn hear_verdict(&self, verdict: Verdict) -> Result<(), String> {
        self.report(&Message::Verdict(verdict))
    }

    fn hear(&self, event: Event) -> Result<(), String> {
        self.report(&match event {
            Event::Reveal(line) => Message::Reveal(line),
            Event::Spend(line) => Message::Spend(line),
            Event::Read(read) => Message::Read(read),
            Event::Changes(changes) => Message::Changes(changes),
            // The gate gives the first three to the methods above, and the last only to a preview of 0.1.0.
            Event::Used(_) | Event::Denied(_) | Event::Step(..) | Event::Outline(_) => {
                return Err("the worker's protocol has no such message".to_owned());
            }
        })
    }
}

/// The gate writes whole lines, so no character is split between two messages.
impl Write for Parent {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.send(&Message::Printed(String::from_utf8_lossy(bytes).into_owned()))?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
