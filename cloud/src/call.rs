//! A call to a provider's API, before it is signed.

use std::collections::BTreeMap;

use serde_json::Value;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Service {
    /// EC2, or Aliyun's ECS.
    Compute,
    /// Aliyun's VPC, which has its elastic addresses.
    Network,
    Tokens,
}

#[derive(Debug, Clone)]
pub struct Call {
    pub service: Service,
    pub action: &'static str,
    /// An object. Its nulls and empty strings are left out.
    pub input: Value,
}

impl Call {
    pub fn new(action: &'static str, mut input: Value) -> Self {
        if let Some(fields) = input.as_object_mut() {
            fields.retain(|_, value| !value.is_null() && *value != "");
        }
        Self {
            service: Service::Compute,
            action,
            input,
        }
    }

    pub fn to(self, service: Service) -> Self {
        Self { service, ..self }
    }

    pub fn with(mut self, name: &str, value: impl Into<Value>) -> Self {
        self.input[name] = value.into();
        self
    }

    /// As both providers spell nested input: `Tag.1.Key`.
    pub fn parameters(&self) -> BTreeMap<String, String> {
        let mut all = BTreeMap::new();
        for (name, value) in self.input.as_object().into_iter().flatten() {
            flatten(name.clone(), value, &mut all);
        }
        all
    }
}

fn flatten(path: String, value: &Value, all: &mut BTreeMap<String, String>) {
    match value {
        Value::Null => {}
        Value::Object(fields) => {
            for (name, field) in fields {
                flatten(format!("{path}.{name}"), field, all);
            }
        }
        Value::Array(items) => {
            for (number, item) in (1..).zip(items) {
                flatten(format!("{path}.{number}"), item, all);
            }
        }
        Value::String(text) => {
            all.insert(path, text.clone());
        }
        Value::Bool(_) | Value::Number(_) => {
            all.insert(path, value.to_string());
        }
    }
}
