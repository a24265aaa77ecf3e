/** Model-labelled. The vendors' labels were in view when the coder was tuned. GENERAL was not: do not tune on it. */
const lists = (texts) =>
  Object.fromEntries(
    Object.entries(texts).flatMap(([category, text]) =>
      text
        .trim()
        .split(/\s*;\s*/)
        .map((label) => [label, category]),
    ),
  );

/** For Amazon's and Microsoft's labels of the portraits. One that is not here is `other`. */
export const VENDORS = lists({
  occupation: "attorney; executive; military; musician; officer; performer; worker; player",
  appearance:
    "blonde; female; frown; haircut; kid; laughing; mustache; teen; boy; hand; old; older; smiling; tall; young",
  clothing: `accessories; accessory; apparel; bead necklace; blouse; cardigan; cowboy hat; dress; dressed; earring; goggles; jewelry;
    lab coat; linen; long sleeve; military uniform; overcoat; pants; pendant; sweatshirt; wearing`,
  color: "grey; orange",
});

/** Those of the vendors' labels that were used in tuning, besides the two codebooks'. */
export const TUNED_ON =
  "black; child; computer; crowd; dimples; doctor; green; hoodie; judge; teacher; teeth; woman; yellow".split(
    "; ",
  );

/** Written in the manner of ImageNet and Open Images. */
export const GENERAL = lists({
  occupation: `ballplayer, baseball player; scuba diver; Barista; Surgeons; Flight attendant; Bartender; Mechanic; Photographer; Disc jockey;
    Lifeguard; Journalist; Security guard; Fisherman; Carpenter; Dancer; Paramedic; Librarian; Astronaut; Street vendor; Cashier; Welder;
    Hairdresser; Nun; Bus driver; Data scientist`,
  appearance: `Human leg; Human ear; Elbow; Thigh; Abdomen; Dreadlocks; Goatee; Sideburns; Eyelid; Knees; Toddler; Cornrows; Fingers; Grin;
    Scar; Wavy hair; Biceps; Eye color; Chest hair; Slim; Baby; Torso; Buzz cut; Barefoot; Nostril`,
  clothing: `jersey, T-shirt, tee shirt; miniskirt, mini; bolo tie, bolo, bola tie, bola; trench coat; kimono; running shoe; sombrero; abaya;
    swimming trunks, bathing trunks; poncho; Sandals; Swimwear; Glove; Bracelet; Tiara; Sari; Denim; Sneakers; Apron; Hijab; Bicycle helmet;
    Leggings; Cufflink; Turban; Sports uniform`,
  color:
    "Azure; Teal; Crimson; Lavender; Brown; Cobalt blue; Amber; Dark green; Indigo; Khaki; Scarlet; Pastel; Aqua; Pale pink; Silver",
  other: `tench, Tinca tinca; golden retriever; hermit crab; monarch, monarch butterfly; admiral; king penguin; grand piano, grand; carpenter's kit, tool kit;
    barber chair; police van, police wagon; ear, spike, capitulum; head cabbage; shoe shop, shoe-shop, shoe store; hair spray; bottlecap;
    Bat (Animal); Organ (Musical Instrument); Chest of drawers; Washing machine; Traffic light; Skyscraper; Wheelchair; Dishwasher;
    Mixer; Ruler; Strawberries; Guitar neck; Kitchen appliance; Sunset; Waterfall; Bride; Pedestrian; Concert; Blue jay; Red wine;
    Teddy bear; Door handle; Coat rack; Hand dryer; Boxing ring`,
});
