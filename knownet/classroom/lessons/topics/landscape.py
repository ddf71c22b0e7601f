"""The reading landscape and inference, with the model LS-R."""

import pandas as pd

from knownet.classroom.lessons import figures, gephi
from knownet.classroom.lessons.sheet import Sheet, find_top_labels
from knownet.core.result import Result
from knownet.models.landscape.model import Landscape
from knownet.samples import sample
from knownet.studies.probes import probe
from knownet.text.reading import read_text

_PROBE_ITEM_COUNT = 9
_MENTION_THRESHOLD = 0.05  # without links, only a mentioned word exceeds this activation
# Model-written. A variant takes one of the alternatives at each "|".
_STORIES = (
    """A shepherd kept her sheep on a mountain.
    Her dog guarded the flock.|An old dog watched the lambs.
    One evening snow began to fall.|One night a thick fog came down.
    A lamb was missing.
    The shepherd took a lantern and a rope.|The shepherd climbed the path with a torch.
    The dog barked beside a cave.|The dog howled near a cliff.
    There the lamb lay shivering.
    She carried it home to the fire.|She wrapped it in her coat.""",
    """A baker opened his shop before dawn.
    He put the bread into the oven.|He slid six loaves into the oven.
    Then a neighbour knocked at the window.|Then a child called from the street.
    Her cat was stuck in a tree.
    The baker fetched a ladder.|The baker climbed to the highest branch.
    The kitten jumped into his arms.|The animal scratched his hand.
    Smoke drifted from the kitchen.
    That day the baker sold only cake.|That morning the customers got no bread.""",
    """A violinist took the train to a concert.
    She laid her violin on the rack.|She put her violin under the seat.
    The long journey made her sleepy.|The warm carriage made her sleepy.
    At the station she ran for a taxi.
    The orchestra was already tuning.|The audience was already waiting.
    Her hands were empty.|Her instrument was gone.
    Then a guard from the railway arrived with the violin.
    The music began on time.|The concert ended in applause.""",
)


def fill_sheet(sheet: Sheet) -> None:
    """Add questions on a story read with and without links, and on inference probes."""
    sentences = [
        sheet.choose(line.strip().split("|")) for line in sheet.choose(_STORIES).split("\n")
    ]
    text = read_text(sheet.add_file("story.txt", "the story", " ".join(sentences)))
    capacity = sheet.choose([3, 3.5, 4, 4.5])
    result = Landscape(text, capacity=capacity).run()
    null_result = Landscape(text, capacity=capacity, semantic_strength=0, learning_rate=0).run()
    nodes = result.nodes.set_index("Id")
    activations, null_activations = _pivot_activations(result), _pivot_activations(null_result)
    # Select the earlier word whose activation rises most at a step that does not mention it.
    is_mentioned = null_activations > _MENTION_THRESHOLD
    step, word = activations.diff().where(is_mentioned.cummax() & ~is_mentioned).stack().idxmax()
    top_words = find_top_labels(nodes["summed_activation"])

    sheet.start_part("Predict", "What stays on a reader's mind?", 8)
    sheet.add_text(f"""The landscape model reads a sentence at each **step**, or cycle. Its words
        become **active**: they are on the reader's mind, from 0 (not at all) to 1.
        Activation spreads to earlier words along links, which come from
        similar meaning and from having been active together. Attention is limited: all words
        together get at most {capacity}, the **capacity**.""")
    sheet.add_text("> " + " ".join(f"**{i}**\u00a0{line}" for i, line in enumerate(sentences, 1)))
    sheet.add_figure(
        "The first three steps. Each ridge is a word's activation; the rest is yours to find.",
        _draw_top_activations(activations.head(3), nodes, 9),
    )
    best_unit = result.tables["recall"].nlargest(1, "predicted_recall").iloc[0]
    sheet.ask_prediction(
        "which word will be the most active over the whole story? "
        "Which sentence will be remembered best?",
        f"""The model says *{top_words[0]}*, and “{best_unit["text"]}” Ask the class to recall the
        story at the end, and compare.""",
    )

    sheet.start_part("Run", "Read the story", 14)
    command = f"read story.txt --capacity {capacity}"
    sheet.add_commands(f"{command} --out reader")
    sheet.add_text("""Open `reader/report.html`, and play the steps. Words appear in their
        dictionary form, and little words such as *the* are left out.""")
    sheet.ask_word(
        "Most active word",
        "Which word has the largest `summed_activation` in `reader/nodes.csv`?",
        top_words,
        "Sort by summed_activation. The column activation holds only the last step.",
    )
    sheet.ask_number(
        "Lowest predicted recall",
        "`reader/recall.csv` has the share of readers who should recall each sentence, or clause "
        "of one. What is the lowest `predicted_recall`?",
        result.tables["recall"]["predicted_recall"].min(),
        2,
        "Sort reader/recall.csv by predicted_recall, and give the smallest value, not its unit.",
    )
    _ask_activation(sheet, word, step, "reader", activations)
    sheet.ask_open_question(
        f"**Notice** that sentence {step} does not mention **{word}**. Compare its activation "
        "with the step before. Where does it come from?",
        f"""It goes from {activations.at[step - 1, word]:.3f} to {activations.at[step, word]:.3f}.
        It comes from words that are linked to it, by meaning or by having been read together.""",
    )

    sheet.start_null_model_part(
        "A reader without links",
        8,
        """This reader knows no meanings
        and learns no links.""",
    )
    sheet.add_commands(f"{command} --semantic-strength 0 --learning-rate 0 --out bare")
    _ask_activation(sheet, word, step, "bare", null_activations)
    sheet.ask_open_question(
        "Look at `bare/report.html`. What alone decides which words this reader has in mind?",
        """Only what the present sentence mentions. Nothing lingers or comes back: all other words
        share the same faint background.""",
        1,
    )
    sheet.set_key_figure("The whole landscape.", _draw_top_activations(activations, nodes, 14))
    _add_inference_part(sheet)
    _add_gephi_part(sheet, nodes)

    sheet.start_student_data_part(
        "What will your reader remember?",
        13,
        "my_story.txt",
        "Rain fell all day. The river rose.",
        """Replace what is in `my_story.txt` with eight to twelve English sentences of your
        own. Let a classmate read them once, and retell them a few minutes later.""",
        "read my_story.txt",
    )
    sheet.ask_open_question(
        """Compare the retelling with `mine/recall.csv`. Then **try** the command again, with
        `--capacity 2` at its end. What does your classmate use that the model lacks?""",
        """People favour goals, causes and surprises; the model has only similarity and
        repetition, and predicts recall roughly. A smaller capacity lowers every peak.""",
    )


def _draw_top_activations(activations: pd.DataFrame, nodes: pd.DataFrame, word_count: int) -> str:
    """Draw the `word_count` most active words, in order of first mention."""
    top_words = activations.sum().nlargest(word_count).index
    return figures.draw_ridge_plot(
        {w: activations[w].fillna(0).tolist() for w in nodes.index if w in top_words}
    )


def _pivot_activations(result: Result) -> pd.DataFrame:
    return result.tables["activation"].pivot(index="step", columns="node", values="activation")


def _ask_activation(
    sheet: Sheet, word: str, step: int, output_name: str, activations: pd.DataFrame
) -> None:
    sheet.ask_number(
        f"{word} at step {step} in the folder {output_name}",
        f"What is the activation of **{word}** at step {step} in `{output_name}/activation.csv`?",
        activations.at[step, word],
        3,
        f"In {output_name}/activation.csv, find the row with both that step and that word. Check "
        "the "
        "options of the command.",
    )


def _add_inference_part(sheet: Sheet) -> None:
    table = pd.read_csv(sample("probes.csv"), keep_default_na=False)
    items = sheet.rng.choice(table["item"].unique(), _PROBE_ITEM_COUNT, replace=False)
    table = table[(table["introduction"] == "none") & table["item"].isin(items)]
    path = sheet.add_file("passages.csv", "pairs of passages", table.drop(columns="introduction"))
    tests = probe(path).tests.set_index("measure")

    sheet.start_part("Run", "Reading between the lines", 12)
    sheet.add_text(f"""Readers think of what a text only implies. `passages.csv` has
        {_PROBE_ITEM_COUNT} pairs of passages. One of each pair implies a **probe** word; its
        **control** does not.""")
    example_rows = table.loc[table["item"] == items[0], ["condition", "text", "probe"]]
    sheet.add_table(["Condition", "Passage", "Probe"], *example_rows.to_numpy())
    sheet.add_commands("probe passages.csv --out probed")
    sheet.add_text("""The command prints two tests. *LS-R activation* is the landscape model. *Plain
        cosine* is a second null model, which does not read: it only measures how similar the
        probe is to the passage's words. The **effect size** *d* says how clearly the probe
        scores higher after the implying passage: 0 is not at all, and 0.8 is large.""")
    for measure, title in (("activation", "LS-R activation"), ("cosine", "Plain cosine")):
        sheet.ask_number(
            f"Effect size of {title}",
            f"What is *d* under *{title}*?",
            tests.at[measure, "d"],
            2,
            f"Read the number after d = on the line below {title}; t and p are other things.",
        )
    sheet.ask_open_question(
        "Do these passages show that a model of reading is needed to explain the inference?",
        f"""No. Similarity alone also separates them (d = {tests.at["cosine", "d"]:.2f}, against
        {tests.at["activation", "d"]:.2f}). A stricter test would use the same words in both
        passages, in another order.""",
    )


def _add_gephi_part(sheet: Sheet, nodes: pd.DataFrame) -> None:
    sheet.start_gephi_part(
        "The memory that is left",
        10,
        f"{gephi.describe_open('reader/graph.gexf')} It has each word's strongest links.",
        gephi.describe_statistic("Average Degree"),
        gephi.describe_sort("Nodes", "Degree"),
        gephi.describe_timeline("reader/timeline.gexf"),
        alternative="sort `reader/nodes.csv` by the column `degree`.",
    )
    sheet.ask_number(
        "Largest degree",
        "What is the largest **degree**, or number of links, of any word in `reader/graph.gexf`?",
        nodes["degree"].max(),
        0,
        "Use graph.gexf in the folder reader, not the timeline. Count links, not their weights.",
    )
