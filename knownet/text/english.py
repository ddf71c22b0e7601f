"""English word lists for stop words, headings, lemmas and clause boundaries."""


def _parse_word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


PRONOUNS = _parse_word_set("i you he she it we they there")
#: Anaphoric pronouns and determiners.
REFERRING_WORDS = _parse_word_set("he him his she her hers it its they them their this these those")
DETERMINERS = _parse_word_set("a an the this that these those my your his her its our their")
AUXILIARIES = _parse_word_set("""
    am is are was were be been being have has had having do does did doing done
    can cannot could may might must shall should will would ought
""")
PREPOSITIONS = _parse_word_set("""
    aboard about above across after against along alongside amid among amongst around as at atop
    before behind below beneath beside besides between beyond by despite down during except for
    from in inside into like near of off on onto out outside over per since than through
    throughout till to toward towards under underneath unlike until unto up upon versus via with
    within without
""")
COORDINATORS = _parse_word_set("and but or nor so yet then")
#: Words that start a clause in any position.
SUBORDINATORS = _parse_word_set("""
    although because if though unless when whenever whereas wherever while whilst
    where which who whom whose
""")
#: Words that start a clause only before a subject, and are otherwise prepositions or determiners.
AMBIGUOUS_SUBORDINATORS = _parse_word_set("after as before once since that till until")

TITLES = _parse_word_set("mr mrs ms dr")

STOP_WORDS = (
    TITLES
    | PRONOUNS
    | DETERMINERS
    | AUXILIARIES
    | PREPOSITIONS
    | COORDINATORS
    | SUBORDINATORS
    | AMBIGUOUS_SUBORDINATORS
    | _parse_word_set("""
        me him us them mine yours hers ours theirs myself yourself himself herself itself
        ourselves yourselves themselves oneself one ones someone somebody something anyone
        anybody anything everyone everybody everything nobody nothing none
        what whatever whichever whoever why how whether whereby wherein here
        all another any both each either enough every few fewer least less many more most much
        neither no other others own same several some such
        again almost already also always anyway away else even ever further furthermore hence
        however indeed instead just maybe meanwhile moreover never nevertheless nonetheless not
        now often only otherwise perhaps quite rather really sometimes somewhat soon still
        thereby therefore thus too very well yes oh
        al et etc ie eg vs
    """)
)

#: Stop words that are names when they have a capital inside a sentence.
ALSO_NAMES = _parse_word_set("will may")
ALSO_ACRONYMS = _parse_word_set("US WHO IT MS")
#: Names that the dictionary takes for inflected forms. Their capital identifies them even at the
#: start of a sentence.
INFLECTION_LIKE_NAMES = _parse_word_set("""
    AIDS SIDS Alps Ares Cannes Ceres Drew Hades Indies Mars Rhodes Rogers Wales
""")
#: Nouns that form one term with a following letter, as in "vitamin C".
LETTERED_NOUNS = _parse_word_set("""
    appendix category class condition exhibit factor figure grade group hepatitis influenza item
    level line model option panel phase plan point section site stage table team type vitamin zone
""")
#: Words in -ing that do not open a clause after a comma.
NOT_PARTICIPLES = _parse_word_set("""
    according anything during evening everything including morning nothing regarding something
""")
#: Lemmas after which an infinitive is a complement, and not a clause of its own.
TAKE_INFINITIVES = _parse_word_set("""
    able afraid agree aim allow appear ask attempt begin cause cease choose come continue decide
    difficult easy enable encourage enough expect fail force forget get go happen hard help hope
    important impossible intend know learn like likely love manage mean necessary need offer order
    plan possible prefer prepare pretend promise ready refuse require say seem seek start suppose
    tell tend think try unable unlikely use want willing wish
""")
#: Lemmas whose object may be a reported clause.
REPORTING_VERBS = _parse_word_set("""
    add admit agree announce argue assume believe claim conclude decide discover explain feel find
    guess hear hope imagine indicate insist know learn mean note notice realise realize remember
    reply report reveal say see show state suggest suppose tell think understand warn wish write
""")
#: Past forms that the lemmatizer does not change, because they are also nouns or adjectives.
PLAIN_PASTS = _parse_word_set(
    "bit bore cut hit hurt left let lit put read rose set shot shut thought"
)

#: Nouns that the dictionary lemmatizes as verbs, and the preceding words that disambiguate them.
ALSO_NOUNS = {"leaves": "leaf", "lives": "life"} | {
    w: w for w in _parse_word_set("felt saw spoke stole")
}
BEFORE_VERBS = _parse_word_set("i he she it we they who had has have")
BEFORE_NOUNS = _parse_word_set("a an the my your his its our their")
#: Words that also precede past-tense verbs, and therefore disambiguate only the plural nouns.
BEFORE_PLURALS = _parse_word_set("these those many some of in on with")

#: Corrections for forms that the dictionary maps to an archaic spelling, another word or nothing.
LEMMAS = (
    {
        stem + ending: stem
        for stem, endings in {
            "blow": "ed", "craft": "ed", "cross": "es", "deposit": "ed", "develop": "ed",
            "drench": "ed es", "envy": "ing", "even": "ed", "fix": "es ed ing", "grow": "ing",
            "guard": "ed ing", "lens": "es", "long": "ed", "mass": "es", "mix": "es ed ing",
            "model": "led ling", "moral": "s", "play": "ing", "proclaim": "ing", "sit": "ting",
            "smooth": "es ed ing", "spring": "ing", "swear": "ing", "swing": "ing", "think": "ing",
            "unfold": "ed ing", "burn": "ing", "buy": "ing", "hang": "ing", "sing": "ing",
            "assail": "ed", "attach": "es", "cancel": "led ling", "ding": "ed", "gel": "led ling",
            "intern": "ed ing", "label": "led ling", "output": "ted ting", "prefer": "red ring",
            "prefix": "es ed ing", "recoup": "ed ing", "signal": "led ling", "tar": "red ring",
            "thank": "ed ing", "travel": "ling", "wing": "ed ing", "erasure": "s", "sequester": "s",
        }.items()
        for ending in endings.split()
    }
    | {
        "bent": "bend", "broke": "break", "felt": "feel", "gone": "go", "shook": "shake",
        "won": "win", "worse": "bad", "calves": "calf", "halves": "half", "shelves": "shelf",
        "thieves": "thief", "wives": "wife", "housewives": "housewife", "midwives": "midwife",
        "loaves": "loaf", "sheaves": "sheaf", "determining": "determine", "shied": "shy",
        "shies": "shy",
    }
    | {
        word: word
        for word in _parse_word_set("""
            bare cola cornea couth dice eraser greed media opera propeller slang spade span
            stranger unseen unwilling weed bacterium bifidobacterium capita cyanobacterium erasure
            mycobacterium overlay sequester unpaid
        """)
    }
)  # fmt: skip
