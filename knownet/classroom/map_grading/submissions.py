"""The files of a comparison: references, students' maps and their earlier maps."""

from collections.abc import Callable, Iterable, Sequence

from knownet.classroom.map_grading.anonymity import NameMask, assign_pseudonyms
from knownet.classroom.map_grading.gains import pair_names
from knownet.errors import InputError, LimitError
from knownet.io.graphs.map_sets import MapFile
from knownet.utils.formatting import format_list

MAX_REFERENCES = 100


class Submissions:
    """The map files by role, under pseudonyms if `anonymise` is true.

    Attributes
    ----------
    references, students, earlier : list of MapFile
        A file that is among the students and in another role is removed from `students`, unless
        none would remain.
    earlier_names : dict of str to str
        The name of each student's earlier map.
    real_names : dict of str to str
        The real name for each pseudonym.
    redact : callable
        Masks names in a text, once `mask_names` has been called.
    """

    def __init__(
        self,
        references: list[MapFile],
        students: list[MapFile],
        earlier: list[MapFile],
        anonymise: bool,
    ) -> None:
        if len(references) > MAX_REFERENCES:
            raise LimitError(
                f"{len(references):,} references are more than the limit of {MAX_REFERENCES}"
            )
        for file in references:
            if file.graph is None:
                raise InputError(f"a reference cannot be read: {file.problem}")
        students, earlier = (
            [file for file in files if not any(map(file.is_file_of, references))] or files
            for files in (students, earlier)
        )
        earlier_sheets = {(file.path, file.sheet) for file in earlier if file.path}
        students = [f for f in students if (f.path, f.sheet) not in earlier_sheets] or students
        self.references, self.students, self.earlier = references, students, earlier
        self.earlier_names = pair_names([f.name for f in students], [f.name for f in earlier])
        self.real_names: dict[str, str] = {}
        self.redact: Callable[[str], str] = str
        self._mask: NameMask | None = None
        if anonymise:
            self.students, student_pseudonyms = self._rename(students, "Student")
            self.references, _ = self._rename(references, "Reference")
            self.earlier, earlier_pseudonyms = self._rename(earlier, "Earlier map")
            self.earlier_names = {
                student_pseudonyms[name]: earlier_pseudonyms[earlier_name]
                for name, earlier_name in self.earlier_names.items()
            }

    @property
    def files(self) -> list[MapFile]:
        """The files of every role."""
        return [*self.references, *self.students, *self.earlier]

    def mask_names(self, subject_texts: Iterable[str]) -> None:
        """Make `redact` mask the real names, except for words of `subject_texts`."""
        paired_names = set(self.earlier_names.values())
        owners = [file for file in self.files if file.name not in paired_names]
        # A student's two files count as one owner, so that the name is not taken for a common word.
        names = [
            f"{self.real_names[file.name]} {file.sheet} "
            f"{self.real_names.get(self.earlier_names.get(file.name, ''), '')}"
            for file in owners
        ]
        self.redact = self._mask = NameMask(names, subject_texts)

    def redact_message(self, file: MapFile, text: str) -> str:
        """Return a reader's message about `file`, masked if names are."""
        return (
            self._mask.mask_message(text, file, self.real_names[file.name]) if self._mask else text
        )

    def redact_warning(self, text: str) -> str:
        """Return the text of a reader's warning, masked as its note is."""
        file = next((file for file in self.files if text in file.notes), None)
        return self._redact_note(file, text) if file else self.redact(text)

    def collect_notes(self) -> list[str]:
        """Return the readers' assumptions, and the earlier maps that cannot be used."""
        notes = [self._redact_note(file, note) for file in self.files for note in file.notes]
        notes += [
            f"The earlier map {file.name} was not read: {self.redact_message(file, file.problem)}"
            for file in self.earlier
            if file.graph is None
        ]
        for files, paired_names, description in (
            (self.students, self.earlier_names.keys(), "No earlier map"),
            (self.earlier, set(self.earlier_names.values()), "No later map"),
        ):
            if self.earlier and (names := [f.name for f in files if f.name not in paired_names]):
                notes.append(f"{description} has the same name as: {format_list(names, 10)}.")
        return notes

    def _redact_note(self, file: MapFile, note: str) -> str:
        return f"{file.name}: {self.redact_message(file, note)}" if self._mask else note

    def _rename(self, files: Sequence[MapFile], role: str) -> tuple[list[MapFile], dict[str, str]]:
        """Return `files` under pseudonyms, and the pseudonym for each real name."""
        pairs = assign_pseudonyms(files, role)
        self.real_names |= {file.name: name for name, file in pairs}
        return [file for _, file in pairs], {name: file.name for name, file in pairs}
