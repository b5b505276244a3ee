//! What a project adds to the system prompt.

use agent_folder::Guidance;

use crate::{Project, git, has};

#[test]
fn only_a_skills_name_and_description_are_sent_and_a_broken_skill_is_named() {
    let folded =
        "\u{feff}---\r\nname: release\r\ndescription: >\r\n  Use to\r\n  release.\r\n---\r\nBODY";
    let project = Project::with(&[
        (".agents/skills/release/SKILL.md", folded),
        (".agents/skills/a/SKILL.md", "No header."),
        (".agents/skills/b/SKILL.md", "---\nname: b\n---\n"),
        (".agents/skills/c/SKILL.md", "---\nname:\n  - &n c\n  - *n\n---\n"),
        (".agents/skills/d/SKILL.md", "---\nname: 'd'\ndescription: Use: for #1\n  or 2.\n---\n"),
    ]);
    let guidance = Guidance::read(project.folder()).unwrap();
    assert_eq!(
        guidance.text(),
        "\n\nSkill d: Use: for #1 or 2. To use it, read .agents/skills/d/SKILL.md. \
         Its paths start from .agents/skills/d/.\n\n\
         Skill release: Use to release. To use it, read .agents/skills/release/SKILL.md. \
         Its paths start from .agents/skills/release/."
    );
    assert_eq!(guidance.skipped.len(), 3);
    let causes = ["between --- lines", "no description", "alias"];
    guidance.skipped.iter().zip(causes).for_each(|(why, cause)| has(why, cause));
}

#[test]
fn each_agents_md_is_sent_when_it_applies() {
    let files = [("../AGENTS.md", "Top."), ("AGENTS.md", "Here."), ("web/AGENTS.md", "Web.")];
    let project = Project::with(&files);
    project.put("web/src/a", "");
    project.put("website", "");
    let outside_a_repository = Guidance::read(project.folder()).unwrap().text();
    assert!(outside_a_repository.starts_with("\n\nThe project's AGENTS.md:\nHere."));

    git(project.above.path(), &["init", "--quiet"]);
    let guidance = Guidance::read(project.folder()).unwrap();
    let always = "\n\nThe project's ../AGENTS.md:\nTop.\n\nThe project's AGENTS.md:\nHere.\n\n";
    project.read("website");
    let named = "Before you work in the folder of one of these files, read it: web/AGENTS.md";
    assert_eq!(guidance.text(), format!("{always}{named}"));
    project.read("web/src/a");
    assert_eq!(
        guidance.text(),
        format!("{always}For the files beside and below web/AGENTS.md:\nWeb.")
    );
}

#[cfg(unix)]
#[test]
fn an_agents_md_that_is_a_link_to_a_secret_is_not_sent() {
    let project = Project::with(&[("../.env", "secret"), ("a/b", "")]);
    git(project.above.path(), &["init", "--quiet"]);
    project.link("../AGENTS.md", ".env");
    project.link("AGENTS.md", "../.env");
    project.link("a/AGENTS.md", "../../.env");
    let guidance = Guidance::read(project.folder()).unwrap();
    assert_eq!((&*guidance.text(), guidance.skipped.len()), ("", 3));
}
