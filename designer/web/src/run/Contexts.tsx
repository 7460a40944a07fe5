import { attribute } from "../document/parse";
import { useDesigner } from "../store/store";
import { Select, TextInput } from "../ui/controls";
import { maskPasswords, SECRET_NAME } from "../ui/passwords";

function setContext(name: string, value: string): void {
  useDesigner.setState(({ contexts }) => ({
    contexts: Object.fromEntries(Object.entries({ ...contexts, [name]: value }).filter(([, each]) => each)),
  }));
}

/** Values for the job's context variables, as `-c` gives them. They count for checks and previews too, and
 * are not saved. */
export function Contexts() {
  const job = useDesigner((state) => state.document);
  const given = useDesigner((state) => state.contexts);
  const chosen = useDesigner((state) => state.contextSet);
  const variables = job?.root.children.filter((element) => element.name === "context") ?? [];
  const sets = new Set(
    variables.flatMap(({ children }) => children.flatMap((each) => attribute(each, "set") ?? [])),
  );
  if (!variables.length) return null;

  return (
    <section className="run-contexts" aria-label="Contexts">
      <h3 className="caption">Contexts</h3>
      {sets.size > 0 && (
        <Select
          label="Set of contexts"
          value={chosen ?? ""}
          options={[{ value: "", label: "Default set" }, ...sets]}
          onChange={(set) => useDesigner.setState({ contextSet: set || undefined })}
        />
      )}
      {variables.map((variable) => {
        const name = attribute(variable, "name") ?? "";
        const inSet = variable.children.find((each) => attribute(each, "set") === chosen);
        const usual = inSet ? attribute(inSet, "value") : attribute(variable, "default");
        const isSecret = SECRET_NAME.test(name);
        return (
          <label key={variable.path[0]}>
            <span className="clip mono" title={name}>
              {name}
            </span>
            <TextInput
              label={`Value of ${name}`}
              type={isSecret ? "password" : "text"}
              value={given[name] ?? ""}
              placeholder={isSecret && usual ? "as in the job" : usual && maskPasswords(usual)}
              onChange={(value) => setContext(name, value)}
            />
          </label>
        );
      })}
    </section>
  );
}
