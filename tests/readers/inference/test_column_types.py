from readers.samples import CLASSES, FLAGS, MEASUREMENTS, format_columns


def test_stray_text_among_numbers_is_located(load_content, get_error_message):
    content = format_columns(u=[*MEASUREMENTS[:5], "oops", *MEASUREMENTS[6:]], c=CLASSES)
    message = get_error_message(content)
    assert "line 7, column 1 ('u'): 'oops' is not a number" in message
    assert "--na 'oops'" in message
    assert load_content(content, na="oops").get_column(0)[5] is None
    assert load_content(content, nominal="u").kinds == ("nominal",)


def test_malformed_measurements_are_never_nominal(get_error_message):
    censored = ["<LOD"] * 16 + MEASUREMENTS[:8]
    assert "'<LOD'" in get_error_message(format_columns(u=censored, c=CLASSES))
    weights = [f"{value} kg" for value in MEASUREMENTS]
    assert "with a unit" in get_error_message(format_columns(u=weights, v=FLAGS, c=CLASSES))
    assert "'1_0'" in get_error_message(format_columns(u=["1_0", *MEASUREMENTS[1:]], c=CLASSES))


def test_codes_with_text_are_nominal_with_a_note(load_content):
    table = load_content(format_columns(doors=["2", "3", "4", "5more"] * 6, c=CLASSES))
    assert table.kinds == ("nominal",)
    assert "'5more' is not a number" in table.notes[0]
