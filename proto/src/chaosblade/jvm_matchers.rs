//! The matchers of ChaosBlade's library targets, as those of `jvm-call`.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::{Flags, ILLEGAL, MISSING, Mistake, illegal, missing, mistake};

/// Flags, each with our word for it.
type Names = &'static [(&'static str, &'static str)];

const SQL: Names = &[
    ("host", "host"),
    ("port", "port"),
    ("database", "database"),
    ("sqltype", "statement"),
    ("table", "table"),
    // What later releases call the table, for MySQL.
    ("select", "table"),
];

const FOR_UPDATE: &str = r"(?is).*\bfor\s+update\b.*";

const HTTP_CLIENTS: Names = &[
    ("httpclient3", "httpclient3"),
    ("httpclient4", "httpclient4"),
    ("okhttp3", "okhttp"),
    ("rest", "resttemplate"),
    ("asyncHttpClient", "asynchttpclient"),
];

const QUEUE_SIDES: Names = &[("producer", "producer"), ("consumer", "consumer")];

const MONGO_OPERATIONS: Names = &[
    ("find", "find*"),
    ("insert", "insert*"),
    ("update", "update*"),
    ("delete", "delete*"),
    ("drop", "drop*"),
    ("create", "createIndex*"),
    ("count", "count*|estimatedDocumentCount"),
];

struct Matchers<'a> {
    flags: &'a mut Flags,
    globs: BTreeMap<&'static str, String>,
    regexes: BTreeMap<&'static str, String>,
}

/// A regular expression of Java's for exactly this text.
fn literally(text: &str) -> String {
    format!("\\Q{}\\E", text.replace("\\E", "\\E\\\\E\\Q"))
}

impl Matchers<'_> {
    fn claim(&self, key: &str, flag: &str) -> Result<(), Mistake> {
        if self.globs.contains_key(key) || self.regexes.contains_key(key) {
            return mistake(
                ILLEGAL,
                format!("`{flag}` and another flag both give the {key}; keep one"),
            );
        }
        Ok(())
    }

    /// ChaosBlade compares whole values, in either case, and knows no patterns.
    fn equal(&mut self, names: Names) -> Result<(), Mistake> {
        for (flag, key) in names {
            let Some(value) = self.flags.take(flag) else {
                continue;
            };
            self.claim(key, flag)?;
            if value.contains(['*', '|']) {
                self.regexes
                    .insert(key, format!("(?i){}", literally(&value)));
            } else {
                self.globs.insert(key, value);
            }
        }
        Ok(())
    }

    fn regex(
        &mut self,
        flag: &str,
        key: &'static str,
        make: fn(&str) -> String,
    ) -> Result<(), Mistake> {
        if let Some(value) = self.flags.take(flag) {
            self.claim(key, flag)?;
            self.regexes.insert(key, make(&value));
        }
        Ok(())
    }

    /// Switches that each stand for a value of `key`. Returns whether any is on.
    fn switches(&mut self, key: &'static str, names: Names) -> Result<bool, Mistake> {
        let mut values = Vec::new();
        for (flag, value) in names {
            values.extend(self.flags.switch(flag)?.then_some(*value));
        }
        if !values.is_empty() {
            self.globs.insert(key, values.join("|"));
        }
        Ok(!values.is_empty())
    }

    fn one_of(&mut self, key: &'static str, names: Names) -> Result<(), Mistake> {
        if self.switches(key, names)? {
            return Ok(());
        }
        missing(&Vec::from_iter(names.iter().map(|(flag, _)| *flag)).join("|"))
    }

    fn require(&self, flag: &str) -> Result<(), Mistake> {
        match self.flags.0.get(flag) {
            Some(_) => Ok(()),
            None => missing(flag),
        }
    }

    fn servlet(&mut self) -> Result<(), Mistake> {
        // Each of its pairs must be in the query, in any order.
        let with_pairs = |query: &str| {
            let pairs = query.split('&');
            let wanted = pairs.map(|pair| format!("(?=(.*&)?{}(&|$))", literally(pair)));
            format!("(?s){}.*", String::from_iter(wanted))
        };
        self.equal(&[("method", "method"), ("requestpath", "path")])?;
        self.regex("querystring", "query", with_pairs)?;
        self.regex("querystring-regex-pattern", "query", str::to_owned)?;
        self.regex("requestpath-regex-pattern", "path", str::to_owned)
    }

    fn sql(&mut self) -> Result<(), Mistake> {
        self.equal(SQL)?;
        let statement = self.globs.get("statement");
        if statement.is_some_and(|kind| kind.eq_ignore_ascii_case("select_for_update")) {
            self.globs.insert("statement", "select".into());
            self.regexes.insert("sql", FOR_UPDATE.into());
        }
        Ok(())
    }

    fn mongodb(&mut self) -> Result<(), Mistake> {
        if let Some(kind) = self.flags.take("sqltype") {
            let mut known = MONGO_OPERATIONS.iter();
            let Some((_, methods)) = known.find(|(name, _)| kind.eq_ignore_ascii_case(name)) else {
                return illegal(
                    "sqltype",
                    &kind,
                    "find, insert, update, delete, drop, create or count",
                );
            };
            self.globs.insert("operation", (*methods).into());
        }
        self.equal(&[("database", "database"), ("collection", "collection")])
    }

    fn rocketmq(&mut self) -> Result<(), Mistake> {
        self.require("topic")?;
        for (flag, side) in [("producerGroup", "producer"), ("consumerGroup", "consumer")] {
            if self.flags.0.contains_key(flag) {
                self.globs.insert("side", side.into());
            }
        }
        self.equal(&[
            ("topic", "topic"),
            ("producerGroup", "group"),
            ("consumerGroup", "group"),
        ])
    }

    fn read(&mut self, target: &str) -> Result<(), Mistake> {
        match target {
            "servlet" => self.servlet(),
            "http" => {
                self.require("uri")?;
                self.switches("client", HTTP_CLIENTS)?;
                self.equal(&[("uri", "url")])
            }
            "mysql" | "psql" => self.sql(),
            "dubbo" => {
                self.one_of(
                    "side",
                    &[("consumer", "consumer"), ("provider", "provider")],
                )?;
                self.equal(&[
                    ("appname", "application"),
                    ("service", "service"),
                    ("version", "version"),
                    ("group", "group"),
                    ("methodname", "method"),
                ])
            }
            "kafka" => {
                self.one_of("side", QUEUE_SIDES)?;
                self.equal(&[("topic", "topic"), ("groupId", "group")])
            }
            "rocketmq" => self.rocketmq(),
            "rabbitmq" => {
                self.one_of("side", QUEUE_SIDES)?;
                self.equal(&[
                    ("exchange", "exchange"),
                    ("routingkey", "routing-key"),
                    ("topic", "routing-key"),
                ])
            }
            "mongodb" => self.mongodb(),
            "jedis" => self.equal(&[
                ("cmd", "command"),
                ("key", "key"),
                ("host", "host"),
                ("port", "port"),
            ]),
            "zk" => self.equal(&[("path", "path")]),
            "log" => self.one_of("framework", &[("logback", "logback"), ("log4j2", "log4j2")]),
            _ => self.equal(&[("cmd", "command"), ("key", "key")]),
        }
    }

    fn is_empty(&self) -> bool {
        self.globs.is_empty() && self.regexes.is_empty()
    }
}

/// Adds the library and its matchers to the settings of a `jvm-call`.
pub(super) fn add(target: &str, flags: &mut Flags, settings: &mut Value) -> Result<(), Mistake> {
    let mut matchers = Matchers {
        flags,
        globs: BTreeMap::new(),
        regexes: BTreeMap::new(),
    };
    matchers.read(target)?;
    if matchers.is_empty() && settings["count"].is_null() && settings["percent"].is_null() {
        return mistake(
            MISSING,
            "with no matcher ChaosBlade hits nothing, and faultd would hit every call; give a \
             matcher, or --effect-percent 100",
        );
    }
    let driver = match target {
        "mysql" => Some("mysql"),
        "psql" => Some("postgresql"),
        _ => None,
    };
    matchers
        .globs
        .extend(driver.map(|driver| ("driver", driver.to_owned())));
    settings["library"] = match target {
        "mysql" | "psql" => "jdbc",
        "zk" => "zookeeper",
        same => same,
    }
    .into();
    for (key, values) in [("match", matchers.globs), ("match-regex", matchers.regexes)] {
        if !values.is_empty() {
            settings[key] = json!(values);
        }
    }
    Ok(())
}
