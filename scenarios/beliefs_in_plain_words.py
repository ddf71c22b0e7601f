"""Who gives up the belief that a whale is a fish? CECI readers of prose, with no hand coding.

    python scenarios/beliefs_in_plain_words.py

It needs the extra `parser` and the pipeline en_core_web_sm. The parser turns the text and two
beliefs into propositions, and derives the inference that contradicts one belief. Open
whale_readers/report.html; propositions.csv beside it can be corrected and read again.
"""

import knownet as kn

propositions = kn.parse_propositions(
    kn.sample("whale.txt"), parser="en_core_web_sm", knowledge=kn.sample("whale-beliefs.txt")
)
columns = ["id", "cycle", "proposition", "premises", "contradicts", "label"]
print(propositions.table()[columns].to_string(index=False))

skills = [step / 20 for step in range(21)]
readers = kn.CECI(propositions, vary={"inference_skill": skills}, rng=1).run()
flip = kn.find_flips(readers).iloc[0]
print(f"Readers give up the misconception above an inference skill of {flip.flips_at:.3f}.")
kn.save(readers, "whale_readers", force=True)
