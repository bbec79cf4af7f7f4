//! What `faultd_proto` exported in 0.1.0.

use crate::same;

fn catalogue_fault_kind(
    it: faultd_proto::catalogue::FaultKind,
) -> faultd_proto::catalogue::FaultKind {
    faultd_proto::catalogue::FaultKind {
        name: same::<String>(it.name),
        field: same::<prost_reflect::FieldDescriptor>(it.field),
        message: same::<prost_reflect::MessageDescriptor>(it.message),
        one_shot: same::<bool>(it.one_shot),
        pod_wide: same::<bool>(it.pod_wide),
        examples: same::<&'static [String]>(it.examples),
    }
}
fn catalogue_fault_kind_blank(
    this: &faultd_proto::catalogue::FaultKind,
) -> faultd_proto::v1::Fault {
    faultd_proto::catalogue::FaultKind::blank(this)
}
fn catalogue_fault_kind_traits(
    it: faultd_proto::catalogue::FaultKind,
) -> impl Send + Sync + std::fmt::Debug {
    it
}
fn catalogue_kinds() -> &'static [faultd_proto::catalogue::FaultKind] {
    faultd_proto::catalogue::kinds()
}
fn catalogue_named(name: &str) -> Option<&'static faultd_proto::catalogue::FaultKind> {
    faultd_proto::catalogue::named(name)
}
fn catalogue_names() -> String {
    faultd_proto::catalogue::names()
}
const _: u32 = faultd_proto::chaosblade::UNSUPPORTED;
const _: u32 = faultd_proto::chaosblade::MISSING;
const _: u32 = faultd_proto::chaosblade::ILLEGAL;
const _: [(&str, &[&[&str]]); 6] = faultd_proto::chaosblade::ACTIONS;
const _: [&str; 11] = faultd_proto::chaosblade::SWITCHES;
fn chaosblade_mistake(it: faultd_proto::chaosblade::Mistake) -> faultd_proto::chaosblade::Mistake {
    faultd_proto::chaosblade::Mistake {
        code: same::<u32>(it.code),
        message: same::<String>(it.message),
    }
}
fn chaosblade_mistake_traits(
    it: faultd_proto::chaosblade::Mistake,
) -> impl Send + Sync + std::fmt::Debug + Clone + PartialEq + std::error::Error + std::fmt::Display
{
    it
}
fn chaosblade_make_mistake<T>(
    code: u32,
    message: impl Into<String>,
) -> Result<T, faultd_proto::chaosblade::Mistake> {
    faultd_proto::chaosblade::mistake(code, message)
}
fn chaosblade_flags(it: faultd_proto::chaosblade::Flags) -> faultd_proto::chaosblade::Flags {
    faultd_proto::chaosblade::Flags {
        0: same::<std::collections::BTreeMap<String, String>>(it.0),
    }
}
fn chaosblade_flags_take(this: &mut faultd_proto::chaosblade::Flags, name: &str) -> Option<String> {
    faultd_proto::chaosblade::Flags::take(this, name)
}
fn chaosblade_flags_switch(
    this: &mut faultd_proto::chaosblade::Flags,
    name: &str,
) -> Result<bool, faultd_proto::chaosblade::Mistake> {
    faultd_proto::chaosblade::Flags::switch(this, name)
}
fn chaosblade_flags_number(
    this: &mut faultd_proto::chaosblade::Flags,
    name: &str,
) -> Result<Option<u64>, faultd_proto::chaosblade::Mistake> {
    faultd_proto::chaosblade::Flags::number(this, name)
}
fn chaosblade_flags_list(this: &mut faultd_proto::chaosblade::Flags, name: &str) -> Vec<String> {
    faultd_proto::chaosblade::Flags::list(this, name)
}
fn chaosblade_flags_timeout(
    this: &mut faultd_proto::chaosblade::Flags,
) -> Result<Option<std::time::Duration>, faultd_proto::chaosblade::Mistake> {
    faultd_proto::chaosblade::Flags::timeout(this)
}
fn chaosblade_flags_finish(
    this: faultd_proto::chaosblade::Flags,
    command: &str,
) -> Result<(), faultd_proto::chaosblade::Mistake> {
    faultd_proto::chaosblade::Flags::finish(this, command)
}
fn chaosblade_flags_traits(
    it: faultd_proto::chaosblade::Flags,
) -> impl Send + Sync + std::fmt::Debug + Clone + Default {
    it
}
fn chaosblade_action_name(
    target: &str,
    action: &str,
) -> Result<&'static str, faultd_proto::chaosblade::Mistake> {
    faultd_proto::chaosblade::action_name(target, action)
}
fn chaosblade_fault(
    target: &str,
    action: &str,
    flags: faultd_proto::chaosblade::Flags,
) -> Result<faultd_proto::v1::Fault, faultd_proto::chaosblade::Mistake> {
    faultd_proto::chaosblade::fault(target, action, flags)
}
use faultd_proto::digest::Digest as _;
fn digest_digest(request: &faultd_proto::v1::InjectRequest) -> faultd_proto::digest::Digest {
    faultd_proto::digest::digest(request)
}
fn human_parse<M: prost::Name + Default>(
    json: &serde_json::Value,
) -> Result<M, faultd_proto::Invalid> {
    faultd_proto::human::parse(json)
}
fn human_parse_dynamic(
    descriptor: &prost_reflect::MessageDescriptor,
    json: &serde_json::Value,
) -> Result<prost_reflect::DynamicMessage, faultd_proto::Invalid> {
    faultd_proto::human::parse_dynamic(descriptor, json)
}
fn human_describe<M: prost::Name>(message: &M) -> String {
    faultd_proto::human::describe(message)
}
fn human_file_key(field: &prost_reflect::FieldDescriptor) -> String {
    faultd_proto::human::file_key(field)
}
fn human_spell<M: prost::Name>(message: &M) -> serde_json::Value {
    faultd_proto::human::spell(message)
}
const _: u64 = faultd_proto::human::MAX_FILE_BYTES;
fn human_documents(
    file: impl std::io::Read,
) -> Result<Vec<serde_json::Value>, faultd_proto::Invalid> {
    faultd_proto::human::documents(file)
}
fn json_embedded_serialize<M: prost::Name, S: serde::Serializer>(
    message: &M,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    faultd_proto::json::embedded::serialize(message, serializer)
}
fn json_embedded_deserialize<'de, M: prost::Name + Default, D: serde::Deserializer<'de>>(
    deserializer: D,
) -> Result<M, D::Error> {
    faultd_proto::json::embedded::deserialize(deserializer)
}
fn json_full<M: prost::Name>(message: &M) -> Result<serde_json::Value, faultd_proto::Invalid> {
    faultd_proto::json::full(message)
}
fn json_brief<M: prost::Name>(message: &M) -> Result<serde_json::Value, faultd_proto::Invalid> {
    faultd_proto::json::brief(message)
}
fn json_parse<M: prost::Name + Default>(
    value: &serde_json::Value,
) -> Result<M, faultd_proto::Invalid> {
    faultd_proto::json::parse(value)
}
fn output_format(it: faultd_proto::output::Format) {
    match it {
        faultd_proto::output::Format::Table => {}
        faultd_proto::output::Format::Json => {}
        faultd_proto::output::Format::Yaml => {}
    }
}
fn output_format_show(
    this: faultd_proto::output::Format,
    value: &serde_json::Value,
    for_people: impl FnOnce() -> String,
) -> std::io::Result<()> {
    faultd_proto::output::Format::show(this, value, for_people)
}
fn output_format_traits(
    it: faultd_proto::output::Format,
) -> impl Send + Sync + std::fmt::Debug + Clone + Copy + PartialEq + Eq + Default + clap::ValueEnum
{
    it
}
fn output_print(text: &str) -> std::io::Result<()> {
    faultd_proto::output::print(text)
}
fn output_is_broken_pipe(error: &(dyn std::error::Error + 'static)) -> bool {
    faultd_proto::output::is_broken_pipe(error)
}
fn output_table(
    rows: impl IntoIterator<Item = impl IntoIterator<Item = impl AsRef<str>>>,
) -> String {
    faultd_proto::output::table(rows)
}
fn output_headed<const N: usize>(
    headings: [&str; N],
    rows: impl IntoIterator<Item = [String; N]>,
) -> String {
    faultd_proto::output::headed(headings, rows)
}
fn output_yaml(value: &serde_json::Value) -> std::io::Result<String> {
    faultd_proto::output::yaml(value)
}
const _: &str = faultd_proto::phrases::NO_PROCESS;
const _: &str = faultd_proto::phrases::OWN_ADDRESS;
const _: [&str; 2] = faultd_proto::policy::CLUSTER_FAULTS;
fn policy_policy(it: faultd_proto::policy::Policy) -> faultd_proto::policy::Policy {
    faultd_proto::policy::Policy {
        allow_node_faults: same::<bool>(it.allow_node_faults),
        max_duration: same::<std::time::Duration>(it.max_duration),
        protected_namespaces: same::<Vec<String>>(it.protected_namespaces),
        own_namespace: same::<Option<String>>(it.own_namespace),
        allowed_namespaces: same::<Vec<String>>(it.allowed_namespaces),
        disabled_faults: same::<Vec<String>>(it.disabled_faults),
    }
}
fn policy_policy_permit_fault(
    this: &faultd_proto::policy::Policy,
    name: &str,
    duration: std::time::Duration,
) -> Result<(), faultd_proto::Invalid> {
    faultd_proto::policy::Policy::permit_fault(this, name, duration)
}
fn policy_policy_refuse_protected(
    this: &faultd_proto::policy::Policy,
    namespace: &str,
) -> Result<(), faultd_proto::Invalid> {
    faultd_proto::policy::Policy::refuse_protected(this, namespace)
}
fn policy_policy_permit_namespace(
    this: &faultd_proto::policy::Policy,
    namespace: &str,
) -> Result<(), faultd_proto::Invalid> {
    faultd_proto::policy::Policy::permit_namespace(this, namespace)
}
fn policy_policy_permit_target(
    this: &faultd_proto::policy::Policy,
    target: &faultd_proto::v1::ResolvedTarget,
) -> Result<(), faultd_proto::Invalid> {
    faultd_proto::policy::Policy::permit_target(this, target)
}
fn policy_policy_traits(
    it: faultd_proto::policy::Policy,
) -> impl Send + Sync + std::fmt::Debug + Clone + clap::Args + Default {
    it
}
fn policy_names(list: &[String]) -> impl Iterator<Item = &str> {
    faultd_proto::policy::names(list)
}
fn quantity_duration(text: &str) -> Result<std::time::Duration, faultd_proto::Invalid> {
    faultd_proto::quantity::duration(text)
}
fn quantity_amount(
    unit: faultd_proto::v1::Unit,
    text: &str,
    bare: bool,
) -> Result<f64, faultd_proto::Invalid> {
    faultd_proto::quantity::amount(unit, text, bare)
}
fn quantity_show(unit: faultd_proto::v1::Unit, number: f64) -> String {
    faultd_proto::quantity::show(unit, number)
}
fn quantity_about_bytes(bytes: u64) -> String {
    faultd_proto::quantity::about_bytes(bytes)
}
fn quantity_whole(number: f64) -> u64 {
    faultd_proto::quantity::whole(number)
}
const _: &[u8] = faultd_proto::schema::DESCRIPTORS;
const _: &str = faultd_proto::schema::DURATION;
const _: &str = faultd_proto::schema::TIMESTAMP;
fn schema_descriptor<M: prost::Name>() -> prost_reflect::MessageDescriptor {
    faultd_proto::schema::descriptor::<M>()
}
fn schema_reflect<M: prost::Name>(message: &M) -> prost_reflect::DynamicMessage {
    faultd_proto::schema::reflect(message)
}
fn schema_field_rule(
    field: &prost_reflect::FieldDescriptor,
) -> &'static faultd_proto::v1::FieldRule {
    faultd_proto::schema::field_rule(field)
}
fn schema_message_rule(
    message: &prost_reflect::MessageDescriptor,
) -> &'static faultd_proto::v1::MessageRule {
    faultd_proto::schema::message_rule(message)
}
fn schema_human_name(field: &prost_reflect::FieldDescriptor) -> String {
    faultd_proto::schema::human_name(field)
}
fn schema_comment(field: &prost_reflect::FieldDescriptor) -> String {
    faultd_proto::schema::comment(field)
}
fn schema_short_name(name: &str) -> &str {
    faultd_proto::schema::short_name(name)
}
fn schema_choices(enumeration: &prost_reflect::EnumDescriptor) -> Vec<(i32, String)> {
    faultd_proto::schema::choices(enumeration)
}
fn text_printable(text: &str) -> String {
    faultd_proto::text::printable(text)
}
fn text_printable_json(json: &str) -> String {
    faultd_proto::text::printable_json(json)
}
fn text_quoted(text: &str) -> String {
    faultd_proto::text::quoted(text)
}
fn time_duration(value: Option<prost_types::Duration>) -> std::time::Duration {
    faultd_proto::time::duration(value)
}
fn time_proto_duration(value: std::time::Duration) -> prost_types::Duration {
    faultd_proto::time::proto_duration(value)
}
fn time_instant(value: Option<prost_types::Timestamp>) -> Option<std::time::SystemTime> {
    faultd_proto::time::instant(value)
}
fn time_show(value: std::time::Duration) -> String {
    faultd_proto::time::show(value)
}
fn validate_message<M: prost::Name>(message: &M) -> Result<(), faultd_proto::Invalid> {
    faultd_proto::validate::message(message)
}
fn validate_inject(request: &faultd_proto::v1::InjectRequest) -> Result<(), faultd_proto::Invalid> {
    faultd_proto::validate::inject(request)
}
fn validate_fault(fault: &faultd_proto::v1::Fault) -> Result<(), faultd_proto::Invalid> {
    faultd_proto::validate::fault(fault)
}
fn validate_filter(
    filter: &faultd_proto::v1::ExperimentFilter,
) -> Result<(), faultd_proto::Invalid> {
    faultd_proto::validate::filter(filter)
}
fn values_peer(text: &str) -> Result<ipnet::IpNet, faultd_proto::Invalid> {
    faultd_proto::values::peer(text)
}
fn values_ports(text: &str) -> Result<std::ops::RangeInclusive<u16>, faultd_proto::Invalid> {
    faultd_proto::values::ports(text)
}
fn values_port_list(
    texts: &[String],
) -> Result<Vec<std::ops::RangeInclusive<u16>>, faultd_proto::Invalid> {
    faultd_proto::values::port_list(texts)
}
fn values_cpu_list(text: &str) -> Result<std::collections::BTreeSet<u16>, faultd_proto::Invalid> {
    faultd_proto::values::cpu_list(text)
}
fn values_signal(text: &str) -> Result<i32, faultd_proto::Invalid> {
    faultd_proto::values::signal(text)
}
fn v1_fault_catalogued(
    this: &faultd_proto::v1::Fault,
) -> Option<&'static faultd_proto::catalogue::FaultKind> {
    faultd_proto::v1::Fault::catalogued(this)
}
fn v1_fault_name(this: &faultd_proto::v1::Fault) -> &'static str {
    faultd_proto::v1::Fault::name(this)
}
fn v1_fault_is_pod_wide(this: &faultd_proto::v1::Fault) -> bool {
    faultd_proto::v1::Fault::is_pod_wide(this)
}
fn v1_fault_is_one_shot(this: &faultd_proto::v1::Fault) -> bool {
    faultd_proto::v1::Fault::is_one_shot(this)
}
fn v1_experiment_standing(this: &faultd_proto::v1::Experiment) -> &'static str {
    faultd_proto::v1::Experiment::standing(this)
}
fn v1_experiment_findings(this: &faultd_proto::v1::Experiment) -> &str {
    faultd_proto::v1::Experiment::findings(this)
}
fn v1_experiment_miscarried(this: &faultd_proto::v1::Experiment) -> bool {
    faultd_proto::v1::Experiment::miscarried(this)
}
fn v1_experiment_fault_name(this: &faultd_proto::v1::Experiment) -> &'static str {
    faultd_proto::v1::Experiment::fault_name(this)
}
fn v1_experiment_filter_matches(
    this: &faultd_proto::v1::ExperimentFilter,
    record: &faultd_proto::v1::Experiment,
) -> bool {
    faultd_proto::v1::ExperimentFilter::matches(this, record)
}
const _: usize = faultd_proto::MAX_REQUEST_BYTES;
fn invalid(it: faultd_proto::Invalid) -> faultd_proto::Invalid {
    faultd_proto::Invalid {
        0: same::<String>(it.0),
    }
}
fn invalid_at(this: faultd_proto::Invalid, place: &str) -> faultd_proto::Invalid {
    faultd_proto::Invalid::at(this, place)
}
fn invalid_traits(
    it: faultd_proto::Invalid,
) -> impl Send + Sync + std::fmt::Debug + Clone + PartialEq + Eq + std::error::Error + std::fmt::Display
{
    it
}
use faultd_proto::invalid as _;
