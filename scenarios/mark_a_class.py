"""Compare six concept maps of the water cycle with a reference, before and after synonyms.

    python scenarios/mark_a_class.py

The maps are model-written samples. map_03 says "sea" and "rain" where the reference says "ocean"
and "precipitation", and scores low until those are accepted. Open water-class/report.html.
"""

import knownet as kn

maps, reference = kn.sample("water_class"), kn.sample("water_reference.txt")

before = kn.compare_maps(maps, reference)
suggested = before.synonyms.query("same_as != ''")
print(suggested[["term", "same_as", "why"]])

# A teacher would read the suggestions first. These are all correct.
accepted = dict(zip(suggested["term"], suggested["same_as"], strict=True))
after = kn.compare_maps(maps, reference, synonyms=accepted)
gradebook = after.gradebook[["student", "score", "chance"]].assign(before=before.gradebook["score"])
print(gradebook.round(2))
print(after.missed.head(3))
after.save("water-class", force=True)
