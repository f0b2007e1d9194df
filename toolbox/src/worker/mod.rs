//! The process in which one call runs.
//!
//! Invariant: a worker knows only what its parent sends it. It opens no store, reads no variable of
//! its own and changes no file, and the kernel holds it to that.

mod protected;
pub(crate) mod protocol;

use std::cell::RefCell;
use std::fs::File;
use std::io::{self, BufReader, BufWriter, Stdin, Write};
use std::mem::ManuallyDrop;
use std::os::fd::AsFd;
use std::path::Path;
use std::rc::Rc;

use synsema_bytecode::Program;
use synsema_bytecode::capability::parse_cap_item;
use synsema_runtime::{
    Budgets, Cause, Confinement, Error, Event, Gate, Host, Limit, Location, Output, Protection,
    Supervisor, Variables, Watch,
};

pub(crate) use protected::Protected;
use protocol::{Job, Message, Reply};

/// The hidden subcommand with which the binary becomes a worker: `synsema worker`.
pub const WORKER_COMMAND: &str = "worker";

/// Serves the one call that arrives on standard input.
///
/// It confines this process for good and takes over its budgets, so the process must end after it.
/// On Linux it is killed if the thread that started it ends first.
pub fn serve_call() -> io::Result<()> {
    // A tool that is only computing would otherwise outlive a killed parent, up to its timeout.
    #[cfg(target_os = "linux")]
    rustix::process::set_parent_process_death_signal(Some(rustix::process::Signal::KILL))?;
    let mut replies = BufReader::new(io::stdin());
    let job: Job = protocol::receive(&mut replies)?;
    let messages = BufWriter::new(own_handle(io::stdout())?);
    let parent = Parent(Rc::new(Link {
        pipes: RefCell::new((replies, messages)),
        protected: job.protected.clone(),
        is_preview: job.is_preview,
    }));

    // This fails if the parent died too early for the signal above.
    parent.send(&Message::Log(String::new()))?;

    let watch = watch(&job)?;
    // The end of the process frees all this at once.
    let program = ManuallyDrop::new(Program::from_bytes(&job.bytecode).map_err(io::Error::other)?);
    let mut host = Host::new(job.protected.toolbox);
    host.variables = Variables::Given(job.variables);
    if let Some(items) = &job.caller_grants {
        let anchors = host.anchors();
        let grants = items.iter().map(|item| parse_cap_item(item, &anchors));
        host.caller_grants = Some(grants.collect::<Result<_, _>>().map_err(io::Error::other)?);
    }
    host.confinement = Confinement::CeilingWithoutWrites;
    host.output = Output::Streamed;
    host.stdout = Box::new(parent.clone());
    host.stderr = Box::new(parent.clone());
    host.supervisor = Some(Box::new(parent.clone()));
    let mut gate = ManuallyDrop::new(Gate::new(host));
    let result =
        synsema_runtime::call(&program, &mut gate, Budgets::default(), &job.task, &job.arguments);
    drop(watch);

    parent.send(&match result {
        Ok(it) => Message::Done { output: it.output, is_json: it.is_json, changes: it.changes },
        Err(error) => failure(&error),
    })
}

fn failure(error: &Error) -> Message {
    let is_over_budget = matches!(error.cause(), Cause::Limit(_));
    let error = match error.location() {
        Some(Location { file, line, .. }) => format!("{file}:{line}: {error}"),
        None => error.to_string(),
    };
    Message::Failed { error, is_over_budget }
}

/// A budget can run out in the middle of a message, so it is told on standard error.
fn watch(job: &Job) -> io::Result<Watch> {
    let mut stream = own_handle(io::stderr())?;
    Watch::start(Some(job.timeout), Some(job.max_memory), move |limit: Limit| {
        // If the stream is gone, the status is left to say it.
        _ = write!(stream, "{limit}");
    })
}

/// A standard stream with no lock and no buffering by lines.
fn own_handle(stream: impl AsFd) -> io::Result<File> {
    stream.as_fd().try_clone_to_owned().map(File::from)
}

/// The other end of the pipes, as the run's supervisor and as its output.
#[derive(Clone)]
struct Parent(Rc<Link>);

struct Link {
    pipes: RefCell<(BufReader<Stdin>, BufWriter<File>)>,
    protected: Protected,
    is_preview: bool,
}

impl Parent {
    fn send(&self, message: &Message) -> io::Result<()> {
        protocol::send(&mut self.0.pipes.borrow_mut().1, message)
    }

    fn ask(&self, event: Event) -> io::Result<Reply> {
        let awaits_reply = protocol::awaits_reply(&event);
        self.send(&Message::Event(event))?;
        if awaits_reply { protocol::receive(&mut self.0.pipes.borrow_mut().0) } else { Ok(Ok(())) }
    }
}

impl Supervisor for Parent {
    fn protection(&self, path: &Path) -> Protection {
        self.0.protected.protection(path)
    }

    fn is_preview(&self) -> bool {
        self.0.is_preview
    }

    fn hear(&self, event: Event) -> Reply {
        self.ask(event).map_err(|fault| format!("cannot reach the calling process: {fault}"))?
    }
}

/// The gate writes whole lines, so no character is split between two messages.
impl Write for Parent {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.send(&Message::Log(String::from_utf8_lossy(bytes).into_owned()))?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
