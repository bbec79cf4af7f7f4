//! The flags of `faultctl inject`, made from the API's own definition.

use clap::builder::{PossibleValuesParser, StringValueParser};
use clap::{Arg, ArgAction, ArgGroup, ArgMatches, Command};
use faultd_proto::catalogue::{self, FaultKind};
use faultd_proto::schema::{self, field_rule, human_name};
use faultd_proto::v1::{InjectRequest, Target, Unit};
use faultd_proto::{Invalid, human, invalid};
use prost_reflect::{FieldDescriptor, Kind};
use serde_json::{Map, Value};

pub const WAIT: &str = "wait";

const DEFAULT_DURATION: &str = "1m";

/// The fields of the request that only a lasting fault has.
const LASTING: [&str; 3] = ["duration", "lease", "follow"];

/// A field that has a flag.
struct Leaf {
    field: FieldDescriptor,
    /// Its keys in a file: those of the nested messages around it, and then its own.
    keys: Vec<String>,
}

impl Leaf {
    /// `reply: {status: 503}` is `--reply-status 503`.
    fn flag_name(&self) -> String {
        self.keys.join("-")
    }
}

/// The fields, with those of their inline and nested messages in their place.
fn leaves(fields: impl IntoIterator<Item = FieldDescriptor>) -> Vec<Leaf> {
    let mut found = Vec::new();
    for field in fields {
        let Some(inner) = schema::nested(&field) else {
            found.push(Leaf {
                keys: vec![human_name(&field)],
                field,
            });
            continue;
        };
        for mut leaf in leaves(inner.fields()) {
            if !field_rule(&field).inline {
                leaf.keys.insert(0, human_name(&field));
            }
            found.push(leaf);
        }
    }
    found
}

fn request_fields(kind: &FaultKind) -> Vec<FieldDescriptor> {
    let is_offered = |field: &FieldDescriptor| {
        !(field_rule(field).inline || (kind.one_shot && LASTING.contains(&field.name())))
    };
    schema::descriptor::<InjectRequest>()
        .fields()
        .filter(is_offered)
        .collect()
}

fn value_name(field: &FieldDescriptor) -> &'static str {
    match (field_rule(field).unit(), field.kind()) {
        _ if field.is_map() => "KEY=VALUE",
        (Unit::Bytes, _) => "SIZE",
        (Unit::Percent, _) => "PERCENT",
        (Unit::Cores, _) => "CORES",
        (Unit::BitsPerSecond | Unit::BytesPerSecond, _) => "RATE",
        (Unit::Peer, _) => "IP|CIDR",
        (Unit::Address, _) => "IP",
        (Unit::DnsName | Unit::Host | Unit::UrlPath | Unit::FileName, _) => "GLOB",
        (Unit::HttpMethod, _) => "METHOD",
        (Unit::GrpcStatus, _) => "CODE",
        (Unit::Json, _) => "JSON",
        (Unit::Ports, _) => "PORTS",
        (Unit::CpuList, _) => "CPUS",
        (Unit::Path, _) => "DIR",
        (Unit::File, _) => "FILE",
        (Unit::Errno, _) => "ERRNO",
        (Unit::Syscall | Unit::JavaMethod | Unit::JavaLibrary, _) => "NAME",
        (Unit::SourceLine, _) => "FILE:N",
        (Unit::Value | Unit::JavaValue, _) => "VALUE",
        (Unit::JavaClass, _) => "CLASS",
        (Unit::Assignment, _) => "VARIABLE=VALUE",
        (Unit::FileMode, _) => "MODE",
        (Unit::SystemdUnit, _) => "NAME",
        (Unit::NginxBlock, _) => "BLOCK",
        (Unit::NginxServer, _) => "N|NAME",
        (Unit::Signal, _) => "SIGNAL",
        (Unit::Uid, _) => "UID",
        (Unit::Pod, _) => "NAMESPACE/NAME",
        (_, Kind::Message(inner)) if inner.full_name() == schema::DURATION => "DURATION",
        (_, Kind::Message(_)) => "TIME",
        (_, Kind::String) => "TEXT",
        (_, Kind::Enum(_)) => "WORD",
        _ => "N",
    }
}

fn flag(leaf: &Leaf, heading: &'static str, explained: bool) -> Arg {
    let field = &leaf.field;
    let name = leaf.flag_name();
    let help = if explained {
        schema::comment(field)
    } else {
        String::new()
    };
    let arg = Arg::new(name.clone()).long(name).help_heading(heading);
    if field.kind() == Kind::Bool {
        return arg
            .action(ArgAction::SetTrue)
            .help(help.replace(" Default: false.", ""));
    }
    let action = if field.is_list() || field.is_map() {
        ArgAction::Append
    } else {
        ArgAction::Set
    };
    let arg = arg
        .action(action)
        .value_name(value_name(field))
        .allow_negative_numbers(true)
        .allow_hyphen_values(field_rule(field).min < 0.0)
        .help(help);
    match field.kind() {
        Kind::Enum(enumeration) => {
            let words = PossibleValuesParser::new(
                schema::choices(&enumeration)
                    .into_iter()
                    .map(|(_, word)| word),
            );
            arg.value_parser(words)
                .ignore_case(true)
                .value_delimiter(field.is_list().then_some(','))
        }
        _ => arg.value_parser(StringValueParser::new()),
    }
}

fn subcommand(kind: &FaultKind, explained: bool) -> Command {
    let targets = schema::descriptor::<Target>();
    let alternatives = targets
        .fields()
        .filter(|field| field.containing_oneof().is_some())
        .map(|field| human_name(&field));
    let examples: String = kind
        .examples
        .iter()
        .map(|flags| format!("\n  faultctl inject {} {flags}", kind.name))
        .collect();
    let wait = Arg::new(WAIT)
        .long(WAIT)
        .action(ArgAction::SetTrue)
        .help_heading("Experiment");
    let command = Command::new(kind.name.clone())
        .args(
            leaves(kind.message.fields())
                .iter()
                .map(|leaf| flag(leaf, "Fault", explained)),
        )
        .args(
            leaves(targets.fields())
                .iter()
                .map(|leaf| flag(leaf, "Target", explained)),
        )
        .group(ArgGroup::new("target").args(alternatives).required(true))
        .args(
            leaves(request_fields(kind))
                .iter()
                .map(|leaf| flag(leaf, "Experiment", explained)),
        )
        .arg(
            wait.help("Show progress until it ends, and keep its lease alive. Ctrl-C recovers it."),
        )
        .after_help(format!("Examples:{examples}"));
    if kind.one_shot {
        return command;
    }
    command.mut_arg("for", |duration| {
        let duration = duration.default_value(DEFAULT_DURATION);
        match kind.message.get_field_by_name(catalogue::ONCE) {
            Some(_) => duration.default_value_if(catalogue::ONCE, "true", None),
            None => duration,
        }
    })
}

/// Every fault with its help; or, because those take time to make, only the one that is named,
/// without.
pub fn subcommands(only: Option<&'static FaultKind>) -> Vec<Command> {
    let explained = |kind: &FaultKind| subcommand(kind, true).about(schema::comment(&kind.field));
    only.map_or_else(
        || catalogue::kinds().iter().map(explained).collect(),
        |kind| vec![subcommand(kind, false)],
    )
}

/// The flags that were given, as a file would spell them.
fn given(leaves: &[Leaf], matches: &ArgMatches) -> Value {
    let value_of = |leaf: &Leaf| {
        let name = leaf.flag_name();
        match leaf.field.kind() {
            Kind::Bool => matches.get_flag(&name).then_some(Value::Bool(true)),
            _ if leaf.field.is_list() || leaf.field.is_map() => {
                Some(matches.get_many::<String>(&name)?.cloned().collect())
            }
            _ => Some(matches.get_one::<String>(&name)?.as_str().into()),
        }
    };
    let mut document = Value::Object(Map::new());
    for leaf in leaves {
        if let Some(value) = value_of(leaf) {
            let place = leaf
                .keys
                .iter()
                .fold(&mut document, |place, key| &mut place[key]);
            *place = value;
        }
    }
    document
}

pub fn request(fault: &str, matches: &ArgMatches) -> Result<InjectRequest, Invalid> {
    let kind =
        catalogue::named(fault).ok_or_else(|| invalid!("name a fault: {}", catalogue::names()))?;
    let mut outer = request_fields(kind);
    outer.extend(schema::descriptor::<Target>().fields());
    let mut document = given(&leaves(outer), matches);
    document[&kind.name] = given(&leaves(kind.message.fields()), matches);
    let request = human::parse(&document)?;
    human::refuse_blanks::<InjectRequest>(&document)?;
    Ok(request)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn signed_and_nested_fields_have_flags() {
        let leaves = leaves(schema::sample().fields());
        let command = Command::new("x").args(leaves.iter().map(|leaf| flag(leaf, "", false)));
        let line = "x --offset -1h --nudge -3 --reply-status 503";
        let document = given(&leaves, &command.get_matches_from(line.split(' ')));
        let message = human::parse_dynamic(&schema::sample(), &document).unwrap();
        assert_eq!(
            human::describe_dynamic(&message),
            "offset=-1h nudge=-3 reply status=503"
        );
    }
}
