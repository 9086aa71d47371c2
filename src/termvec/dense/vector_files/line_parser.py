"""The kernel that turns lines of `word number number ...` into a matrix.

Every block ends with a line feed, which stops each of the scanning loops.
"""

from typing import Any

import numpy as np

from termvec.runtime.jit import inline, kernel

NEWLINE, RETURN, TAB, SPACE = b"\n\r\t "
PLUS, MINUS, POINT, ZERO, NINE, LETTER_E = b"+-.09e"
LOWER_CASE_BIT = 0x20
FULL_MANTISSA = 10**17  # further digits are far below what float32 can hold
FLOAT32_LIMIT = 2.0**128 - 2.0**103  # from here on, a number rounds to infinity
POWERS_OF_TEN = np.array([float(f"1e{power}") for power in range(100)])
FAILED = -1


@kernel
def parse_lines(text: np.ndarray, vectors: np.ndarray, words: np.ndarray) -> tuple[int, int, int, int]:
    """Fill `vectors` (rows, dimensions) and `words` (bytes, a line feed after each) until full or at a bad line.

    Returns the rows filled, the bytes of words, the lines passed and the position reached.
    """
    row = written = lines = start = 0
    while start < len(text) and row < len(vectors):
        word_start = _skip_blanks(text, start)
        line_end = word_start
        if text[word_start] != NEWLINE:
            word_end = word_start
            while not _ends_field(text[word_end]):
                word_end += 1
            line_end = _parse_numbers(text, word_end, vectors[row])
            if line_end == FAILED:
                word_end = _end_of_spaced_word(text, start, vectors.shape[1])
                line_end = FAILED if word_end == FAILED else _parse_numbers(text, word_end, vectors[row])
            if line_end == FAILED:
                break
            for position in range(word_start, word_end):
                words[written] = text[position]
                written += 1
            words[written] = NEWLINE
            written += 1
            row += 1
        start = line_end + 1
        lines += 1
    return row, written, lines, start


@inline
def _is_blank(byte: int) -> bool:
    return (byte == SPACE) | (byte == TAB) | (byte == RETURN)


@inline
def _ends_field(byte: int) -> bool:
    return _is_blank(byte) | (byte == NEWLINE)


@inline
def _skip_blanks(text: np.ndarray, position: int) -> int:
    while _is_blank(_byte(text, position)):
        position += 1
    return position


@inline
def _byte(text: np.ndarray, position: int) -> Any:
    return np.int64(text[np.uint64(position)])  # an unsigned index needs no test for counting from the end


@inline
def _is_digit(byte: int) -> bool:
    return (byte >= ZERO) & (byte <= NINE)


@inline
def _parse_numbers(text: np.ndarray, position: int, vector: np.ndarray) -> int:
    """Fill `vector` from the rest of a line. Returns where the line ends, or FAILED unless the numbers fit exactly."""
    for column in range(len(vector)):
        value, position = _parse_number(text, _skip_blanks(text, position))
        if position == FAILED or not abs(value) < FLOAT32_LIMIT:
            return FAILED
        vector[column] = value
    position = _skip_blanks(text, position)
    return position if text[position] == NEWLINE else FAILED


@inline
def _parse_number(text: np.ndarray, position: int) -> tuple[float, int]:
    """The decimal number that fills a field and where it ends, or FAILED."""
    sign, start = _parse_sign(text, position)
    mantissa, power, position = _append_digits(text, start, np.int64(0))
    digits = position - start
    if _byte(text, position) == POINT:
        start = position + 1
        mantissa, dropped, position = _append_digits(text, start, mantissa)
        digits += position - start
        power -= position - start - dropped
    if digits and _byte(text, position) | LOWER_CASE_BIT == LETTER_E:
        exponent_sign, start = _parse_sign(text, position + 1)
        exponent, _, position = _append_digits(text, start, np.int64(0))
        digits = position - start
        power += exponent_sign * exponent
    if not digits or not _ends_field(_byte(text, position)):
        return 0.0, FAILED
    # Dividing by an exact power of ten rounds correctly, where multiplying by its reciprocal would not.
    scale = POWERS_OF_TEN[min(abs(power), len(POWERS_OF_TEN) - 1)]
    return sign * (mantissa / scale if power <= 0 else mantissa * scale), position


@inline
def _parse_sign(text: np.ndarray, position: int) -> tuple[int, int]:
    byte = _byte(text, position)
    return 1 - 2 * (byte == MINUS), position + ((byte == MINUS) | (byte == PLUS))


@inline
def _append_digits(text: np.ndarray, position: int, number: int) -> tuple[int, int, int]:
    """`number` with a run of digits after it, how many of them found no room, and where they end."""
    dropped = 0
    while _is_digit(_byte(text, position)):
        if number < FULL_MANTISSA:
            number = number * 10 + _byte(text, position) - ZERO
        else:
            dropped += 1
        position += 1
    return number, dropped, position


@inline
def _end_of_spaced_word(text: np.ndarray, start: int, dimensions: int) -> int:
    """Where the word ends if the line's last `dimensions` fields are its vector, or FAILED.

    A word that would end in a number is more likely a vector with one too many, unless that number is whole and the
    one after it is not, as in `apollo 11 0.25`.
    """
    end = start
    while text[end] != NEWLINE:
        end += 1
    is_whole = False
    for _ in range(dimensions):
        end, is_whole = _field_before(text, start, _trim(text, start, end))
        if end == start:
            return FAILED
    end = _trim(text, start, end)
    for position in range(start, end):
        if text[position] == RETURN:  # lines that end in this alone would pass for one long word
            return FAILED
    last_part, is_last_whole = _field_before(text, start, end)
    ends_in_number = end > start and _parse_number(text, last_part)[1] != FAILED
    return FAILED if ends_in_number and (is_whole or not is_last_whole) else end


@inline
def _trim(text: np.ndarray, start: int, end: int) -> int:
    while end > start and _is_blank(text[end - 1]):
        end -= 1
    return end


@inline
def _field_before(text: np.ndarray, start: int, end: int) -> tuple[int, bool]:
    """Where the field that stops at `end` begins, and whether it is all digits."""
    is_whole = True
    while end > start and not _is_blank(text[end - 1]):
        end -= 1
        is_whole &= _is_digit(_byte(text, end))
    return end, is_whole
