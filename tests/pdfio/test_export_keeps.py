import pikepdf
import pytest
from pikepdf import Array, Dictionary, Name
from PIL import ImageCms

from tests.support.object_bundles import Draft, everything_in


def titles(items):
    return [(item.title, titles(item.children)) if item.children else item.title for item in items]


def test_pages_keep_their_boxes_and_inherited_rotation(tmp_path):
    draft = Draft()
    draft.root.Pages.Rotate = 90
    draft.pages[2].update({"/CropBox": [10, 10, 200.5, 390], "/UserUnit": 2})
    result = draft.split(tmp_path, min_version="1.7")
    with result.open(1) as part:
        page = part.pages[0].obj
        assert (list(page.CropBox), page.Rotate, page.UserUnit) == ([10, 10, 200.5, 390], 90, 2)
        assert part.pdf_version == "1.7"
    assert result.differences() == []


def test_streams_are_carried_as_they_were_packed(tmp_path):
    draft = Draft()
    shape = {"Subtype": Name.Image, "Width": 8, "Height": 8, "BitsPerComponent": 1, "ColorSpace": Name.DeviceGray}
    parameters = Dictionary(JBIG2Globals=draft.pdf.make_stream(b"symbols"))
    image = draft.pdf.make_stream(b"original", Filter=Name.JBIG2Decode, DecodeParms=parameters, **shape)
    name = draft.resource("/XObject", image)
    draft.draw(draft.pages[2], f"{name} Do")
    with draft.split(tmp_path).open(1) as part:
        copy = part.pages[0].Resources.XObject[name]
        assert (copy.read_raw_bytes(), copy.Filter) == (b"original", Name.JBIG2Decode)
        assert copy.DecodeParms.JBIG2Globals.read_bytes() == b"symbols"


def test_a_default_colour_space_is_kept_though_nothing_names_it(tmp_path):
    draft = Draft()
    draft.resources.ColorSpace = Dictionary(DefaultGray=[Name.CalGray, Dictionary(WhitePoint=[1, 1, 1], Gamma=2)])
    with draft.split(tmp_path).open(0) as part:
        assert part.pages[0].Resources.ColorSpace.DefaultGray[1].Gamma == 2


def test_links_within_a_part_and_to_the_web_still_work(tmp_path):
    draft = Draft((1, 2))
    draft.name("/Dests", "terms", Array([draft.pages[2], Name.XYZ, 10, None, 0]))
    draft.root.URI = Dictionary(Base="https://example.com/")
    draft.annotate(draft.pages[1], "/Link", Dest="terms")
    draft.annotate(draft.pages[1], "/Link", A=Dictionary(S=Name.GoTo, D=[2, Name.Fit]))
    draft.annotate(draft.pages[1], "/Link", A=Dictionary(S=Name.URI, URI="help"))
    draft.annotate(draft.pages[1], "/Link", Dest=[draft.pages[0], Name.Fit])
    with draft.split(tmp_path).open(1) as part:
        named, numbered, web, elsewhere = part.pages[0].Annots
        second = part.pages[1].objgen
        assert (named.Dest[0].objgen, list(named.Dest)[1:]) == (second, [Name.XYZ, 10, None, 0])
        assert numbered.A.D[0].objgen == pikepdf.NameTree(part.Root.Names.Dests)["terms"][0].objgen == second
        assert (part.Root.URI.Base, web.A.URI) == ("https://example.com/", "help")
        assert "/Dest" not in elsewhere


def test_a_note_keeps_its_reply_and_popup(tmp_path):
    draft = Draft()
    note = draft.annotate(draft.pages[0], "/Text", Contents="Question")
    note.Popup = draft.annotate(draft.pages[0], "/Popup", Parent=note)
    draft.pages[1].Annots = [Dictionary(Subtype=Name.Text, Rect=[0, 0, 9, 9], IRT=note, Contents="Answer")]
    with draft.split(tmp_path).open(0) as part:
        (note, popup), (reply,) = (page.Annots for page in part.pages)
        assert note.Popup.objgen == popup.objgen
        assert popup.Parent.objgen == reply.IRT.objgen == note.objgen
        assert reply.Contents == "Answer"


def test_fields_keep_their_names_values_and_fonts(tmp_path):
    draft = Draft()
    font = draft.resource("/Font", draft.add(Type=Name.Font, Subtype=Name.Type1, BaseFont=Name.Courier))
    form = draft.field(T="form", FT=Name.Tx, V="inherited", DA=f"{font} 9 Tf")
    draft.field(form, draft.pages[0], T="name", V="Ada")
    draft.field(form, draft.pages[1], T="town")
    draft.field(form, draft.pages[2], T="other", V="Grace")
    date = draft.field(T="date", FT=Name.Tx, V="1 May", TU="Date")
    for page in draft.pages[1:]:
        draft.field(date, page)
    result = draft.split(tmp_path)
    with result.open(0) as part:
        values = {field.fully_qualified_name: field.value_as_string for field in part.acroform.fields}
        assert values == {"form.name": "Ada", "form.town": "inherited", "date": "1 May"}
        assert part.Root.AcroForm.DR.Font[font].BaseFont == Name.Courier
        assert part.Root.AcroForm.Fields[1].TU == "Date"
    assert result.differences() == []


def test_bookmarks_keep_their_nesting_and_lead_to_their_pages(tmp_path):
    draft = Draft((1, 2))
    every = draft.bookmark("All letters")
    draft.bookmark("First", every, Dest=[draft.pages[0], Name.Fit])
    second = draft.bookmark("Second", every)
    draft.bookmark("Cover", second, Dest=[draft.pages[1], Name.Fit])
    terms = draft.bookmark("Terms", second, Dest=[draft.pages[2], Name.Fit])
    draft.bookmark("Web site", terms, A=Dictionary(S=Name.URI, URI="https://example.com"))
    terms.Count = -1
    with draft.split(tmp_path).open(1) as part:
        outline = part.open_outline(strict=True).root
        assert titles(outline) == [("Second", ["Cover", ("Terms", ["Web site"])])]
        assert outline[0].children[1].destination[0].objgen == part.pages[1].objgen
        assert (part.Root.Outlines.Count, part.Root.Outlines.First.Last.Count) == (3, -1)


def test_layers_keep_their_state_and_their_place_in_the_panel(tmp_path):
    draft = Draft()
    plan, wiring, foreign = draft.layer("Plan"), draft.layer("Wiring", visible=False), draft.layer("Foreign")
    settings = draft.root.OCProperties.D
    settings.update({"/Order": [["Floor", plan, [wiring]], foreign], "/RBGroups": [[plan, wiring, foreign]]})
    settings.AS = [Dictionary(Event=Name.Print, Category=[Name.Print], OCGs=[wiring, foreign])]
    for layer, page in zip((plan, wiring, foreign), draft.pages, strict=True):
        draft.draw(page, f"/OC {draft.resource('/Properties', layer)} BDC {draft.words('drawn')} EMC")
    draft.annotate(draft.pages[0], "/Link", A=Dictionary(S=Name.SetOCGState, State=[Name.ON, wiring, foreign]))
    result = draft.split(tmp_path)
    with result.open(0) as part:
        plan, wiring = part.Root.OCProperties.OCGs
        settings = part.Root.OCProperties.D
        assert (plan.Name, wiring.Name) == ("Plan", "Wiring")
        assert settings.OFF == settings.AS[0].OCGs == Array([wiring])
        assert settings.Order == Array([["Floor", plan, [wiring]]])
        assert settings.RBGroups == Array([[plan, wiring]])
        assert part.pages[0].Annots[0].A.State == Array([Name.ON, wiring])
    assert result.differences() == []


def test_page_labels_go_on_across_a_cut_and_a_dropped_page(tmp_path):
    draft = Draft((7,))
    draft.root.PageLabels = Dictionary(Nums=[0, Dictionary(S=Name.r), 3, Dictionary(S=Name.D, P="A-", St=5)])
    with draft.split(tmp_path, [[0], [1, 2, 3, 5, 6]]).open(1) as part:
        assert [page.label for page in part.pages] == ["ii", "iii", "A-5", "A-7", "A-8"]


def test_tags_lead_to_their_content_and_back(tmp_path):
    draft = Draft((1, 2))
    whole = draft.tag("/Document")
    draft.tagged_text(draft.pages[0], "first", whole)
    row = draft.tag("/TR", whole)
    cell = draft.tagged_text(draft.pages[1], "second", row, "/TD", Alt="Sum", ID="cell")
    cell.K.append(Dictionary(Type=Name.MCR, Pg=draft.pages[2], MCID=0))
    draft.pages[2].StructParents = 901
    draft.tag("/TD", row)
    link = draft.annotate(draft.pages[2], "/Link", StructParent=900)
    draft.tag("/Link", whole, K=[Dictionary(Type=Name.OBJR, Obj=link)])
    with draft.split(tmp_path).open(1) as part:
        tree = part.Root.StructTreeRoot
        row, link = tree.K[0].K
        cell, empty = row.K
        parents = pikepdf.NumberTree(tree.ParentTree)
        assert part.Root.MarkInfo.Marked
        assert (cell.Alt, cell.Pg.objgen, cell.P.objgen, empty.S) == ("Sum", part.pages[0].objgen, row.objgen, Name.TD)
        assert cell.K[1].Pg.objgen == part.pages[1].objgen
        assert parents[part.pages[0].StructParents][cell.K[0]].objgen == parents[901][0].objgen == cell.objgen
        assert (parents[900].objgen, link.K[0].Obj.objgen) == (link.objgen, part.pages[1].Annots[0].objgen)
        assert pikepdf.NameTree(tree.IDTree)["cell"].objgen == cell.objgen


def archival(level="B"):
    draft = Draft()
    profile = draft.pdf.make_stream(ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes(), N=3)
    draft.root.OutputIntents = [
        Dictionary(S=Name.GTS_PDFA1, OutputConditionIdentifier="RGB", DestOutputProfile=profile)
    ]
    draft.root.Metadata = draft.xmp(f"<pdfaid:part>2</pdfaid:part><pdfaid:conformance>{level}</pdfaid:conformance>")
    for page in draft.pages:
        page.Contents = Array([draft.pdf.make_stream(b"0 0 9 9 re f")])
    return draft


def claims(result):
    return [result.open(number).open_metadata().pdfa_status for number in range(len(result.parts))]


def test_language_output_intent_and_viewer_preferences_are_kept(tmp_path):
    draft = archival()
    draft.root.update({"/Lang": "de-CH", "/ViewerPreferences": Dictionary(Duplex=Name.Simplex, PrintPageRange=[2, 2])})
    with draft.split(tmp_path).open(1) as part:
        assert (part.Root.Lang, part.Root.ViewerPreferences) == ("de-CH", Dictionary(Duplex=Name.Simplex))
        profile = part.Root.OutputIntents[0].DestOutputProfile
        assert profile.read_bytes() == draft.root.OutputIntents[0].DestOutputProfile.read_bytes()


def test_pdfa_is_not_claimed_for_a_part_with_a_font_that_is_not_embedded(tmp_path):
    draft = archival()
    draft.draw(draft.pages[2], draft.words("Helvetica"))
    assert claims(draft.split(tmp_path)) == ["2B", ""]


def test_pdfa_level_a_is_claimed_only_for_a_part_with_tags(tmp_path):
    draft = archival("A")
    draft.tag("/Figure", Pg=draft.pages[0], K=[0])
    assert claims(draft.split(tmp_path)) == ["2A", "2B"]


@pytest.mark.parametrize("missing", ["/Metadata", "/OutputIntents"])
def test_pdfa_is_not_claimed_unless_the_bundle_was_pdfa(missing, tmp_path):
    draft = archival()
    del draft.root[missing]
    assert claims(draft.split(tmp_path)) == ["", ""]


def test_one_document_without_its_blank_page_keeps_its_title(tmp_path):
    draft = Draft((3,))
    draft.pdf.docinfo.Title = "Lease"
    draft.root.Metadata = draft.xmp("<dc:source>Registry</dc:source>")
    with draft.split(tmp_path, [[0, 2]]).open(0) as part:
        assert (part.docinfo.Title, part.open_metadata()["dc:source"]) == ("Lease", "Registry")


def test_a_signature_is_removed_with_a_warning_and_still_looks_the_same(tmp_path):
    draft = Draft()
    value = draft.add(Type=Name.Sig, ByteRange=[0, 1, 2, 3], Contents="0000")
    draft.field(page=draft.pages[0], T="s", FT=Name.Sig, V=value, AP=Dictionary(N=draft.form("0 0 300 400 re f")))
    draft.acroform.SigFlags = 3
    result = draft.split(tmp_path)
    assert "ByteRange" not in everything_in(result.open(0))
    assert "SigFlags" not in everything_in(result.open(0))
    assert ["signed" in warning for warning in result.export.warnings] == [True]
    assert result.differences() == []


def test_circular_references_end(tmp_path):
    draft = Draft()
    item = draft.bookmark("Again", Dest=[draft.pages[0], Name.Fit])
    item.Next = item.First = item
    element = draft.tagged_text(draft.pages[0], "x")
    element.K.append(element)
    widget = draft.field(draft.field(T="a", FT=Name.Tx), draft.pages[0], T="b")
    widget.Parent.Parent = widget
    widget.A = draft.add(S=Name.Named, N=Name.NextPage)
    widget.A.Next = widget.A
    form = draft.form("")
    name = draft.resource("/XObject", form)
    form.write(f"{name} Do".encode())
    draft.draw(draft.pages[0], f"{name} Do")
    with draft.split(tmp_path).open(0) as part:
        assert titles(part.open_outline().root) == ["Again"]
        assert name in part.pages[0].Resources.XObject
