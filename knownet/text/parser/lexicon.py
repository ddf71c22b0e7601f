"""English word lists for pronoun resolution and proposition extraction."""


def _parse_words(text: str) -> frozenset[str]:
    return frozenset(text.split())


#: The agreement class of each third-person pronoun.
PRONOUN_CLASSES = {
    form: agreement
    for agreement, forms in {
        "masculine": "he him his himself",
        "feminine": "she her hers herself",
        "neuter": "it its itself",
        "plural": "they them their theirs themselves",
    }.items()
    for form in forms.split()
}
#: The argument that stands for each pronoun without a referent.
PRONOUN_ARGUMENTS = {
    form: forms.split()[0]
    for forms in (
        *("I me my mine myself i", "we us our ours ourselves 's", "you your yours yourself"),
        *("he him his himself", "she her hers herself", "it its itself"),
        "they them their theirs themselves",
    )
    for form in forms.split()
}
RELATIVE_PRONOUNS = _parse_words("who whom which that")

MASCULINE_WORDS = _parse_words("""
    boy boyfriend brother dad duke emperor father fisherman gentleman grandfather grandpa grandson
    husband king knight lord man monk mr nephew policeman prince sir son uncle waiter
""")
MASCULINE_NAMES = _parse_words("""
    adam albert alexander andrew anthony arthur ben bill bob carl charles daniel david edward eric
    frank fred george harry henry isaac jack james jim joe john joseph kevin louis luke mark martin
    matthew michael mike oliver paul peter richard robert samuel simon stephen steve thomas tim tom
    william
""")
FEMININE_WORDS = _parse_words("""
    actress aunt daughter duchess empress girl girlfriend granddaughter grandma grandmother lady
    miss mom mother mrs ms mum niece nun princess queen sister waitress widow wife witch woman
""")
FEMININE_NAMES = _parse_words("""
    alice amy ann anna anne barbara carol catherine clara claire elizabeth ellen emily emma eva
    grace hannah helen jane jennifer jessica jill julia karen kate laura linda lisa lucy margaret
    maria marie martha mary nancy olivia rachel rose ruth sally sara sarah sophie sue susan
""")
PERSON_NOUNS = _parse_words("""
    actor adult assistant author baby boss captain chef child clerk colleague cook cousin customer
    detective director doctor driver engineer farmer friend guard guest hunter judge keeper kid
    lawyer leader manager mayor minister neighbor neighbour nurse officer owner parent partner
    passenger patient person pilot player poet president priest professor pupil reader researcher
    sailor servant singer soldier stranger student teacher thief visitor worker writer
""")
#: Words of a multi-word name whose parts do not stand for the whole name.
GEOGRAPHIC_WORDS = _parse_words("""
    central city college east eastern great island lake mount national new north northern ocean
    river saint san school sea south southern street united university west western
""")
#: Verbs whose subject "it" refers to nothing.
IMPERSONAL_VERBS = _parse_words("rain snow hail drizzle")
RAISING_VERBS = _parse_words("seem appear happen turn follow take")

#: Verbs and adjectives whose complement clause the text asserts.
FACTIVE_PREDICATES = _parse_words("""
    clear confirm demonstrate discover find know learn mean notice prove realise realize remember
    reveal show true understand
""")
#: Verbs whose complement clause may precede them, as in "it is a fish, he said".
REPORTING_VERBS = _parse_words("""
    add admit answer argue ask believe call claim conclude cry explain insist note reply report say
    shout suggest suppose tell think warn whisper wonder write
""")
CONDITIONAL_MARKERS = _parse_words("if unless whether until lest")
#: Modal verbs that get a proposition of their own. Others, such as "can", are left out.
HEDGING_MODALS = _parse_words("may might must should would ought")
HEDGING_ADVERBS = _parse_words("maybe perhaps possibly rarely seldom sometimes hardly")
PARTIAL_QUANTIFIERS = _parse_words("some many most few several certain")
NEGATIVE_WORDS = _parse_words("no neither nobody nothing none")
#: Words after "not" with which it does not negate the clause.
FOCUS_ADVERBS = _parse_words("only just merely")
#: Nouns that are skipped in "a kind of fish".
CLASSIFIER_NOUNS = _parse_words("kind type sort form species")
#: Coordinators and adverbs that relate two clauses, with their predicates.
CONNECTIVES = {
    **dict.fromkeys(("but", "yet", "however", "nevertheless"), "BUT"),
    **dict.fromkeys(("so", "therefore", "thus", "hence", "consequently"), "SO"),
    "or": "OR",
}
#: Adverbs that do not restrict a claim.
EMPHATIC_ADVERBS = _parse_words("actually certainly clearly definitely really simply truly")

#: Verbs whose infinitive is a complement, and not a clause of purpose.
CATENATIVE_VERBS = _parse_words("""
    advise afford agree aim allow appear ask attempt be begin believe bother cause cease choose
    claim come compel consider continue convince dare decide deserve enable encourage expect fail
    find force forget get go happen have help hesitate hope intend invite know lead learn like love
    manage mean need offer order permit persuade plan prefer prepare pretend promise prove refuse
    remember require say seek seem start strive struggle suppose teach tell tend think threaten try
    urge use vow want wish
""")
#: Verbs whose object is also the subject of their complement, as in "make the water warm".
CAUSATIVE_VERBS = _parse_words("consider find get have hear help keep leave let make see watch")
#: Verbs whose personal object is a recipient.
ADDRESSING_VERBS = _parse_words(
    "ask assure convince inform persuade promise remind teach tell warn"
)
#: Prepositions that open a clause of their own before a noun phrase, and before a gerund.
CLAUSAL_PREPOSITIONS = _parse_words("according because despite due following including regardless")
ADVERBIAL_PREPOSITIONS = _parse_words("after before besides by on since through upon while without")
