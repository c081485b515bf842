//! The ontology as a Mermaid entity-relationship diagram.

use crate::model::ontology::Ontology;

pub fn diagram(ontology: &Ontology) -> String {
    let mut lines = vec!["erDiagram".to_owned()];
    for (name, object_type) in &ontology.object_types {
        lines.push(format!("    \"{name}\" {{"));
        lines.extend(object_type.properties.iter().map(|property| {
            format!("        {} {}", property.value_type, attribute(&property.name))
        }));
        lines.push("    }".to_owned());
    }
    lines.extend(ontology.links.iter().map(|link| {
        format!(
            "    \"{}\" }}o--o{{ \"{}\" : \"{} = {}\"",
            link.from_type, link.to_type, link.from_property, link.to_property
        )
    }));
    lines.join("\n") + "\n"
}

/// Mermaid takes no attribute that starts with a digit or reads as a key marker.
fn attribute(name: &str) -> String {
    let awkward =
        name.starts_with(|c: char| c.is_ascii_digit()) || ["pk", "fk", "uk"].contains(&name);
    if awkward { format!("_{name}") } else { name.to_owned() }
}
