import pytest

from brain.text.statements import states_something


@pytest.mark.parametrize(
    "text",
    [
        "ok thx",
        "Thanks so much!!",
        "sounds good, will do",
        "👍",
        "jajaja",
        "okkk",
        "muchas gracias, hasta luego",
        "de acuerdo",
        "who has the key to 4C?",
        "whats the limit at larch",
        "ok, is the roof done?",
        "did the plumber come",
        "¿Quién tiene la llave?",
        "ya llegó el plomero?",
        "do you know if osgood is open?",
        "Thanks. When is the inspection?",
    ],
)
def test_courtesies_and_questions_state_nothing(text):
    assert not states_something(text)


@pytest.mark.parametrize(
    "text",
    [
        "no dogs",
        "sorry, 750",
        "ok use osgood",
        "the super moved to 4C, can you tell the plumber?",
        "the super moved to 4C can you tell the plumber?",
        "Who has the key? The office lost its copy.",
        "did you know the cafe closed?",
        "can you note that the pool is shut?",
        "when it rains the cellar floods",
        "do the gutters before winter",
        "Will is the new super",
        "el portero se mudó al 4C, ¿le avisas al plomero?",
        "门口有狗",
    ],
)
def test_a_statement_counts_even_inside_a_question(text):
    assert states_something(text)
