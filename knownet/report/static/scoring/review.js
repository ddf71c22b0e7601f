/** The review of one protocol at a time, beside the units of the text. */

/**
 * One participant's scores. Each array has an element per unit; Booleans are 0 or 1.
 * @typedef {object} Protocol
 * @property {string} participant
 * @property {string} text
 * @property {number[]} probability
 * @property {number[]} recalled
 * @property {number[]} manual
 * @property {number[]} uncertain
 * @property {number[]} negated
 * @property {number[]} start Offsets in code points.
 * @property {number[]} end
 */

/** @param {string} id */
const getElement = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @type {{threshold: number, units: [string, string][], protocols: Protocol[]}} */
const data = JSON.parse(getElement("data").textContent ?? "");
const participantSelect = /** @type {HTMLSelectElement} */ (getElement("participant"));
const orderSelect = /** @type {HTMLSelectElement} */ (getElement("order"));

/**
 * @param {string} tag
 * @param {string} className
 * @param {string} [textContent]
 */
function createElement(tag, className, textContent = "") {
  return Object.assign(document.createElement(tag), { className, textContent });
}

/** @param {number[]} values */
const sumValues = (values) => values.reduce((sum, value) => sum + value, 0);

/**
 * Show the transcript, with the credited words and the match of `selectedUnit` marked.
 * @param {Protocol} protocol
 * @param {number} selectedUnit
 */
function renderTranscript(protocol, selectedUnit) {
  const characters = [...protocol.text];
  const classes = characters.map(() => "");
  protocol.recalled.forEach((isRecalled, unit) => {
    if (isRecalled) classes.fill("credited", protocol.start[unit], protocol.end[unit]);
  });
  classes.fill("selected", protocol.start[selectedUnit], protocol.end[selectedUnit]);
  const starts = [...classes.keys()].filter((index) => classes[index] !== classes[index - 1]);
  const transcript = getElement("transcript");
  transcript.replaceChildren(
    ...starts.map((start, index) => {
      const text = characters.slice(start, starts[index + 1]).join("");
      return classes[start] ? createElement("mark", classes[start], text) : text;
    }),
  );
  if (!characters.length) transcript.append(createElement("em", "", "This protocol is empty."));
  const mark = transcript.querySelector(".selected");
  if (mark instanceof HTMLElement) transcript.scrollTop = mark.offsetTop - transcript.clientHeight / 3;
}

/**
 * @param {Protocol} protocol
 * @param {number} unit
 * @param {string} evidence
 */
function createUnitButton(protocol, unit, evidence) {
  const [name, text] = data.units[unit];
  const verdict = protocol.recalled[unit] ? "recalled" : protocol.negated[unit] ? "negated" : "";
  const probability = `p = ${protocol.probability[unit].toFixed(2)}`;
  const button = createElement("button", `${verdict} ${protocol.uncertain[unit] ? "uncertain" : ""}`);
  button.append(
    createElement("span", "name", name),
    createElement("span", "text", text),
    createElement("span", "verdict", verdict || "not recalled"),
    createElement("span", "evidence", evidence && `“${evidence}”`),
    createElement("span", "probability", protocol.manual[unit] ? "by hand" : probability),
  );
  button.addEventListener("click", () => {
    for (const other of getElement("units").querySelectorAll("button")) {
      other.ariaPressed = String(other === button);
    }
    renderTranscript(protocol, unit);
  });
  return button;
}

function renderProtocol() {
  const index = participantSelect.selectedIndex;
  const protocol = data.protocols[index];
  const characters = [...protocol.text];
  /** @param {number} unit */
  const getCertainty = (unit) =>
    protocol.manual[unit] + Math.abs(protocol.probability[unit] - data.threshold);
  const units = [...data.units.keys()];
  if (orderSelect.value === "certainty") units.sort((a, b) => getCertainty(a) - getCertainty(b));
  getElement("units").replaceChildren(
    ...units.map((unit) => {
      const evidence = characters.slice(protocol.start[unit], protocol.end[unit]).join("");
      const item = createElement("li", "");
      item.append(createUnitButton(protocol, unit, evidence));
      return item;
    }),
  );
  getElement("protocol-title").textContent =
    `Participant ${protocol.participant}: ${sumValues(protocol.recalled)} of ${units.length} units`;
  getElement("previous").toggleAttribute("disabled", index === 0);
  getElement("next").toggleAttribute("disabled", index === data.protocols.length - 1);
  getElement("units").querySelector("button")?.click();
}

for (const { participant, uncertain } of data.protocols) {
  participantSelect.add(new Option(`${participant} (${sumValues(uncertain)} uncertain)`));
}
for (const [id, step] of Object.entries({ previous: -1, next: 1 })) {
  getElement(id).addEventListener("click", () => {
    participantSelect.selectedIndex += step;
    renderProtocol();
  });
}
participantSelect.addEventListener("change", renderProtocol);
orderSelect.addEventListener("change", renderProtocol);
renderProtocol();
