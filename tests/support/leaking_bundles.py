"""The ways in which one document's data can be reached from another's pages.

Each route plants the marker of `own`, and ties it to `other` or to the bundle as real files do. The marker of a route
in `KEPT` must be in its own part. That of a route in `LEFT` describes no single document, and may be in no other.
"""

import pikepdf
from pikepdf import Array, Dictionary, Name

KEPT, LEFT = [], []


def kept(route):
    KEPT.append(route)
    return route


def left(route):
    LEFT.append(route)
    return route


def marked_form(draft, own, **entries):
    return draft.resource("/XObject", draft.form(draft.words(own.marker), **entries))


def drawn_form(draft, own):
    name = marked_form(draft, own)
    draft.draw(own.page, f"{name} Do")
    return name


def type3(draft, content, **entries):
    return draft.add(
        Type=Name.Font,
        Subtype=Name.Type3,
        FontBBox=[0, 0, 300, 400],
        FontMatrix=[0.1, 0, 0, 0.1, 0, 0],
        CharProcs=Dictionary(a=draft.pdf.make_stream(f"300 0 d0 {content}".encode())),
        Encoding=Dictionary(Differences=[97, Name.a]),
        FirstChar=97,
        LastChar=97,
        Widths=[300],
        **entries,
    )


@kept
def shared_resources(draft, own, other):
    drawn_form(draft, own)


@kept
def inherited_resources(draft, own, other):
    draft.root.Pages.Resources = draft.resources
    if "/Resources" in other.page:
        del other.page.Resources
    drawn_form(draft, own)


@kept
def nested_forms(draft, own, other):
    inner = draft.resource("/XObject", draft.form(f"{marked_form(draft, own)} Do"))
    draft.draw(own.page, f"{inner} Do")


@kept
def form_without_resources(draft, own, other):
    inner = draft.resource("/XObject", draft.form(f"{marked_form(draft, own, Resources=None)} Do", Resources=None))
    draft.draw(own.page, f"{inner} Do")


@kept
def form_that_lacks_a_category(draft, own, other):
    inner = draft.form(f"{marked_form(draft, own)} Do", Resources=Dictionary(Font=Dictionary(F=draft.font)))
    draft.draw(own.page, f"{draft.resource('/XObject', inner)} Do")


@kept
def letterhead_on_every_page(draft, own, other):
    drawn_form(draft, own)
    letterhead = draft.resource("/XObject", draft.form(draft.words("Letterhead")))
    for page in (own.page, other.page):
        draft.draw(page, f"{letterhead} Do")


@kept
def name_in_a_string_or_comment(draft, own, other):
    name = drawn_form(draft, own)
    draft.draw(other.page, draft.words(rf"see (a) \) {name} Do") + f" % {name} Do\n")


@kept
def same_name_in_another_category(draft, own, other):
    name = drawn_form(draft, own)
    draft.resources.Font[name] = draft.font
    draft.draw(other.page, f"{name} BMC BT {name} 9 Tf (x) Tj ET EMC")


@kept
def escaped_name(draft, own, other):
    number = draft.number()
    holder = pikepdf.Object.parse(b"/Caf#e9#20%d" % number)
    draft.entry(draft.resources, "/XObject", Dictionary())[holder] = draft.form(draft.words(own.marker))
    draft.draw(own.page, f"/C#61f\xe9#20{number} Do")


@kept
def name_and_operator_in_two_streams(draft, own, other):
    draft.draw(own.page, marked_form(draft, own))
    draft.draw(own.page, "Do")


@kept
def malformed_content(draft, own, other):
    for page in (own.page, other.page):
        draft.draw(page, ") >> ] 1.2.3 nonsense")
    drawn_form(draft, own)


@kept
def inline_image(draft, own, other):
    palette = Array([Name.Indexed, Name.DeviceGray, 255, own.marker.ljust(256)])
    space = draft.resource("/ColorSpace", palette)
    draft.draw(own.page, f"q 40 0 0 40 200 300 cm BI /W 2 /H 2 /BPC 8 /CS {space} ID (%(\x01 EI Q")
    drawn_form(draft, own)


@kept
def image_and_its_mask(draft, own, other):
    shape = {"Subtype": Name.Image, "Width": 2, "Height": 4, "BitsPerComponent": 8, "ColorSpace": Name.DeviceGray}
    image = draft.pdf.make_stream(bytes(8), SMask=draft.pdf.make_stream(own.marker.encode(), **shape), **shape)
    draft.draw(own.page, f"q 40 0 0 40 100 300 cm {draft.resource('/XObject', image)} Do Q")


@kept
def tiling_pattern(draft, own, other):
    tile = draft.pdf.make_stream(
        f"{marked_form(draft, own)} Do".encode(),
        Dictionary(PatternType=1, PaintType=1, TilingType=1, XStep=300, YStep=400, BBox=[0, 0, 300, 400]),
    )
    tile.Resources = draft.resources
    draft.draw(own.page, f"q /Pattern cs {draft.resource('/Pattern', tile)} scn 0 0 300 400 re f Q")


@kept
def shading(draft, own, other):
    samples = draft.pdf.make_stream(
        own.marker.encode(), FunctionType=0, Domain=[0, 1], Range=[0, 1], Size=[8], BitsPerSample=8
    )
    fade = draft.add(ShadingType=2, ColorSpace=Name.DeviceGray, Coords=[0, 0, 50, 0], Function=samples)
    draft.draw(own.page, f"q 0 340 50 20 re W n {draft.resource('/Shading', fade)} sh Q")


@kept
def spot_colour(draft, own, other):
    tint = Dictionary(FunctionType=2, Domain=[0, 1], C0=[1, 1, 1], C1=[1, 0, 0], N=1)
    space = draft.resource("/ColorSpace", Array([Name.Separation, Name(f"/{own.marker}"), Name.DeviceRGB, tint]))
    draft.draw(own.page, f"q {space} cs 1 scn 250 380 20 20 re f Q")


@kept
def soft_mask(draft, own, other):
    group = Dictionary(S=Name.Transparency, CS=Name.DeviceGray)
    mask = Dictionary(S=Name.Alpha, G=draft.form(f"{marked_form(draft, own)} Do", Group=group))
    draft.draw(own.page, f"q {draft.resource('/ExtGState', draft.add(SMask=mask))} gs 0 0 300 400 re f Q")


@kept
def font_of_its_own(draft, own, other):
    font = draft.add(Type=Name.Font, Subtype=Name.Type1, BaseFont=Name(f"/{own.marker}"))
    draft.draw(own.page, f"BT {draft.resource('/Font', font)} 9 Tf 100 100 Td (x) Tj ET")


@kept
def type3_font(draft, own, other):
    for document, content in ((own, f"{marked_form(draft, own)} Do"), (other, "0 0 9 9 re f")):
        font = type3(draft, content, Resources=draft.resources)
        draft.draw(document.page, f"BT {draft.resource('/Font', font)} 10 Tf (a) Tj ET")


@kept
def type3_font_without_resources(draft, own, other):
    font = type3(draft, f"{marked_form(draft, own)} Do")
    draft.draw(own.page, f"BT {draft.resource('/Font', font)} 10 Tf (a) Tj ET")


@kept
def property_list(draft, own, other):
    properties = draft.resource("/Properties", draft.add(ActualText=own.marker, Source=other.page))
    draft.draw(own.page, f"/Span {properties} BDC {draft.words('x')} EMC")


@kept
def hidden_layer(draft, own, other):
    layer = draft.layer(own.marker, visible=False)
    draft.root.OCProperties.D.Order.append(Array([own.marker, layer]))
    draft.draw(own.page, f"/OC {draft.resource('/Properties', layer)} BDC {draft.words('hidden')} EMC")
    draft.annotate(other.page, "/Link", A=Dictionary(S=Name.SetOCGState, State=[Name.Toggle, layer]))


@kept
def layer_rule(draft, own, other):
    rule = Dictionary(Type=Name.OCMD, VE=[Name.Not, draft.layer(own.marker)])
    draft.draw(own.page, f"{draft.resource('/XObject', draft.form(draft.words('hidden'), OC=rule))} Do")


@kept
def appearance(draft, own, other):
    draft.annotate(own.page, "/Stamp", AP=Dictionary(N=draft.form(f"{marked_form(draft, own)} Do", Resources=None)))
    draft.annotate(other.page, "/Stamp", AP=Dictionary(N=Dictionary(On=draft.form(draft.words("x")))), AS=Name.On)


@kept
def reply_and_popup(draft, own, other):
    note = draft.annotate(own.page, "/Text", Contents=own.marker)
    draft.annotate(other.page, "/Text", IRT=note, Contents="reply")
    note.Popup = draft.annotate(other.page, "/Popup", Parent=note, Contents=own.marker)


@kept
def link(draft, own, other):
    draft.draw(own.page, draft.words(own.marker))
    draft.annotate(other.page, "/Link", Dest=[own.page, Name.Fit]).P = own.page
    jump = Dictionary(S=Name.GoTo, D=[own.page, Name.Fit])
    draft.annotate(other.page, "/Link", A=Dictionary(S=Name.Named, N=Name.NextPage, Next=[jump]))
    other.page.AA = Dictionary(O=jump)


@kept
def named_destination(draft, own, other):
    draft.name("/Dests", own.marker, Array([own.page, Name.Fit]))
    draft.entry(draft.root, "/Dests", Dictionary())[f"/{own.marker}"] = Dictionary(D=[own.page, Name.Fit])
    draft.annotate(other.page, "/Link", Dest=Name(f"/{own.marker}"))
    draft.annotate(other.page, "/Link", A=Dictionary(S=Name.GoTo, D=own.marker))


@kept
def fields_with_one_parent(draft, own, other):
    parent = draft.field(T=f"form{draft.number()}", FT=Name.Tx)
    draft.field(parent, own.page, T="a", V=own.marker, AP=Dictionary(N=draft.form(draft.words(own.marker))))
    draft.field(parent, other.page, T="b", V="plain")


@kept
def inherited_value(draft, own, other):
    parent = draft.field(T=f"form{draft.number()}", FT=Name.Tx, V=own.marker, TU=own.marker)
    draft.field(parent, own.page, T="a")
    draft.field(parent, other.page, T="b", V="plain")


@kept
def radio_group(draft, own, other):
    group = draft.field(T=f"pick{draft.number()}", FT=Name.Btn, Ff=1 << 15, V=Name(f"/{own.marker}"))
    group.Opt = [own.marker, "plain"]
    for page, state, shown in ((own.page, f"/{own.marker}", f"/{own.marker}"), (other.page, "/Plain", "/Off")):
        looks = Dictionary({state: draft.form("0 0 300 400 re f"), "/Off": draft.form("")})
        draft.field(group, page, AP=Dictionary(N=looks), AS=Name(shown))


@kept
def field_without_a_widget(draft, own, other):
    parent = draft.field(T=f"form{draft.number()}", FT=Name.Tx)
    draft.field(parent, own.page, T="shown")
    draft.field(parent, T="hidden", V=own.marker)


@kept
def form_actions(draft, own, other):
    field = draft.field(page=own.page, T=own.marker, FT=Name.Tx, V=own.marker)
    draft.entry(draft.acroform, "/CO", Array()).append(field)
    hide = Dictionary(S=Name.Hide, T=field)
    draft.annotate(other.page, "/Link", A=Dictionary(S=Name.ResetForm, Fields=[field, own.marker], Next=hide))


@kept
def bookmark(draft, own, other):
    above = draft.bookmark("plain", Dest=[other.page, Name.Fit])
    item = draft.bookmark(own.marker, above, A=Dictionary(S=Name.GoTo, D=[own.page, Name.Fit]))
    draft.bookmark("below", item, Dest=[other.page, Name.Fit])


@kept
def tags(draft, own, other):
    whole = draft.tag("/Document", T=own.marker, A=Dictionary(O=Name.Table, Summary=own.marker))
    element = draft.tagged_text(own.page, "x", whole, ActualText=own.marker, ID=f"{own.marker}{draft.number()}")
    draft.tagged_text(other.page, "y", whole, Ref=[element])
    jump = Dictionary(S=Name.GoTo, D=[other.page, Name.Fit], SD=[element, Name.Fit])
    draft.annotate(other.page, "/Link", A=jump)


@kept
def tags_under_another_pages_element(draft, own, other):
    section = draft.tagged_text(other.page, "y", role="/Sect")
    link = draft.annotate(own.page, "/Link")
    draft.tag("/Link", section, Alt=own.marker, K=[Dictionary(Type=Name.OBJR, Obj=link)])
    figure = draft.tag("/Figure", draft.tagged_text(other.page, "z"), Alt=own.marker, Pg=own.page)
    draft.tag("/Caption", figure)


@kept
def roles_and_classes(draft, own, other):
    draft.tagged_text(own.page, "x", role=f"/{own.marker}", C=Name(f"/{own.marker}"))
    draft.tagged_text(other.page, "y")
    tree = draft.root.StructTreeRoot
    draft.entry(tree, "/RoleMap", Dictionary())[f"/{own.marker}"] = Name.P
    draft.entry(tree, "/ClassMap", Dictionary())[f"/{own.marker}"] = Dictionary(O=Name.Layout)


@kept
def page_label(draft, own, other):
    labels = draft.entry(draft.root, "/PageLabels", Dictionary(Nums=[]))
    labels.Nums.extend([own.indices.start, Dictionary(P=own.marker), own.indices.stop, Dictionary(S=Name.D)])


@kept
def attachment_of_a_page(draft, own, other):
    file = draft.file(f"{own.marker}{draft.number()}.txt", own.marker)
    draft.entry(own.page, "/AF", Array()).append(file)
    draft.entry(draft.root, "/AF", Array()).append(file)
    draft.annotate(other.page, "/Link", A=Dictionary(S=Name.Launch, F=draft.file("a", own.marker, listed=False)))


@kept
def attachment_of_a_note(draft, own, other):
    draft.annotate(own.page, "/FileAttachment", FS=draft.file(f"{draft.number()}.txt", own.marker))


@kept
def page_metadata(draft, own, other):
    own.page.Metadata = draft.xmp(f"<dc:source>{own.marker}</dc:source>")


@left
def attachment_of_the_bundle(draft, own, other):
    draft.file(f"{own.marker}{draft.number()}.txt", own.marker)


@left
def attachment_of_two_pages(draft, own, other):
    file = draft.file(f"{draft.number()}.txt", own.marker)
    for page in (own.page, other.page):
        draft.entry(page, "/AF", Array()).append(file)


@left
def title_and_metadata(draft, own, other):
    draft.pdf.docinfo[f"/Title{draft.number()}"] = draft.pdf.docinfo.Title = own.marker
    packet = draft.entry(draft.root, "/Metadata", draft.xmp(f"<dc:title>{own.marker}</dc:title>"))
    draft.entry(other.page, "/Metadata", packet)


@left
def heading_over_two_documents(draft, own, other):
    heading = draft.bookmark(own.marker)
    for page in (own.page, other.page):
        draft.bookmark("plain", heading, Dest=[page, Name.Fit])


@left
def scripts_and_xfa(draft, own, other):
    script = Dictionary(S=Name.JavaScript, JS=f"// {own.marker}")
    draft.name("/JavaScript", own.marker, script)
    draft.root.OpenAction, draft.root.AA = script, Dictionary(WC=script)
    draft.acroform.XFA = draft.pdf.make_stream(own.marker.encode())
    draft.field(T=f"data{draft.number()}", FT=Name.Tx, V=own.marker)
    draft.field(page=other.page, T=f"plain{draft.number()}", FT=Name.Tx)


@left
def signature(draft, own, other):
    value = draft.add(Type=Name.Sig, Name=own.marker, ByteRange=[0, 1, 2, 3], Reference=[Dictionary(Data=draft.root)])
    draft.field(page=other.page, T=f"signed{draft.number()}", FT=Name.Sig, V=value)
    draft.root.Perms = Dictionary(DocMDP=value)


@left
def article_thread(draft, own, other):
    thread = draft.add(I=Dictionary(Title=own.marker))
    first, second = (draft.add(T=thread, P=page, R=[0, 0, 9, 9]) for page in (own.page, other.page))
    first.N, second.N, thread.F = second, first, first
    own.page.B, other.page.B = [first], [second]
    draft.annotate(other.page, "/Link", A=Dictionary(S=Name.Thread, D=thread))


@left
def private_data(draft, own, other):
    secret = draft.add(Private=draft.pdf.make_stream(own.marker.encode()), Note=own.marker)
    logo = draft.form("", PieceInfo=secret, Metadata=secret.Private, Ref=secret)
    logo.AF = [draft.file("source.txt", own.marker, listed=False)]
    draft.draw(other.page, f"{draft.resource('/XObject', logo)} Do")
    for holder in (other.page, draft.root, draft.root.Pages, draft.font, draft.resources, draft.pdf.trailer):
        holder.PieceInfo = holder.Unknown = secret
    other.page.Thumb = secret.Private
    draft.annotate(other.page, "/Text", Unknown=secret, BS=Dictionary(Unknown=secret))


@left
def known_keys_that_lead_elsewhere(draft, own, other):
    draft.draw(own.page, draft.words(own.marker))
    note = draft.annotate(own.page, "/Text", Contents=own.marker)
    for target in (own.page, note, draft.root, draft.resources):
        draft.annotate(other.page, "/Screen", Measure=Dictionary(X=target), Border=[target], MK=Dictionary(BC=target))
