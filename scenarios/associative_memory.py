"""Learn a word network from documents, record its growth, and query it.

    python scenarios/associative_memory.py [FILE OR DIRECTORY]

Without a path it reads the sample almanac. Compare the two kinds of diffusion: the paper's gives
much the same words for every cue. Then open the report that it names, and from there the page on
which a working memory grows.
"""

import sys

import knownet as kn

path = sys.argv[1] if len(sys.argv) > 1 else kn.sample("almanac.jsonl")
model = kn.AssociativeMemory(path, rng=1)
result = model.run()
memory = model.memory
print(memory)
print(result.records.tail(5).round(2).to_string(index=False))

hubs = memory.info()["hubs"]
for cue in (hubs[0], hubs[-1]):
    for mode in ("cued", "paper"):
        print(f"{cue} ({mode}):", ", ".join(memory.associate(cue, 5, mode=mode)["word"]))

# Accept the best match for a word, and let the memory search for similar documents.
updated_memory = memory.copy()
updated_memory.feedback(accept=memory.search(hubs[0])["number"][0])
print(updated_memory.search(top=4).round(2).to_string(index=False))
print(kn.save(result, "associative_memory-run", force=True) / "report.html")
