/* Material libraries, engines and exporters each name their maps in a way of their own, but nearly
 * all put the kind of map last: "brick_nor_gl_1k", "T_Wall_R", "Oak_baseColor". So a name is read
 * from its end, word by word. Words that say nothing are skipped, and the first that is left is
 * looked up in a table of endings. Any word may also hint at how the texture's alpha is used. */
#include "bake/analyse/name.h"

#include "base/ascii.h"
#include "base/maths.h"
#include "base/path.h"

#include <ctype.h>
#include <string.h>

typedef struct word {
    const char *start;
    size_t length;
} word;

static bool starts_word(const char *at, const char *end) {
    /* As in "metallicRoughness" and "UIButton". */
    return at < end && mt_is_capital(at[0]) &&
           (mt_is_small_letter(at[-1]) || (at + 1 < end && mt_is_small_letter(at[1])));
}

/* The last run of letters before `end`. With `by_capitals`, those start words too. */
static word word_before(const char *name, const char *end, bool by_capitals) {
    while (end > name && !mt_is_letter(end[-1]))
        end--;
    const char *start = end;
    while (start > name && mt_is_letter(start[-1]) && !(by_capitals && starts_word(start, end)))
        start--;
    return (word){start, (size_t)(end - start)};
}

/* `list` has a space after each word. One that starts with '*' may end a longer word. Returns the
 * length that matched, or 0. */
static size_t match_among(word text, const char *list) {
    while (text.length && *list) {
        const bool is_tail = *list == '*';
        const char *entry = is_tail ? list + 1 : list;
        const size_t length = (size_t)(strchr(entry, ' ') - entry);
        const bool fits = is_tail ? length <= text.length : length == text.length;
        if (fits && mt_compare_folded(entry, text.start + text.length - length, length) == 0)
            return length;
        list = entry + length + 1;
    }
    return 0;
}

static bool is_among(word text, const char *list) {
    return match_among(text, list) > 0;
}

typedef struct ending_row {
    mt_ending ending;
    const char *words;    /* that count wherever they come last */
    const char *suffixes; /* that count only after something else */
} ending_row;

/* The first row that fits wins. */
static const ending_row endings[] = {
    {.ending = MT_ENDS_ORM,
     .words = "*metallicroughness *metalroughness *metalrough *roughnessmetallic "
              "*roughnessmetalness *roughnessmetal *roughmetal orm ",
     .suffixes = "mra mrao mro mr aorm ormh ord ordp dpr "},
    {.ending = MT_ENDS_GLOSS_IN_ALPHA,
     .words = "*metallicsmoothness *metallicgloss maskmap ",
     .suffixes = "mads mohs "},
    {.ending = MT_ENDS_COLOR,
     .words = "*albedo *basecolor *basecolour *diffuse *emissive albedotransparency basemap ",
     .suffixes = "color colour col diff dif alb emission bc "},
    {.ending = MT_ENDS_NORMAL,
     .words = "*normalmap *normalgl *normaldx nrm nrml nmap ddn ",
     .suffixes = "nor nml nm "},
    {.ending = MT_MAYBE_NORMAL, .words = "normal normals norm nor ", .suffixes = "n "},
    {.ending = MT_ENDS_ROUGHNESS, .words = "*roughness *roughnessmap rgh ", .suffixes = ""},
    {.ending = MT_MAYBE_ROUGHNESS, .words = "rough ", .suffixes = ""},
    {.ending = MT_ENDS_GLOSS, .words = "gloss glossmap *glossiness *smoothness ", .suffixes = ""},
    {.ending = MT_MAYBE_ORM, .words = "arm ", .suffixes = ""},
    {.ending = MT_ENDS_ROUGHNESS_IN_RED, .words = "", .suffixes = "rma rmo rmao rmh "},
    {.ending = MT_ENDS_DATA,
     .words =
         "*metallic *metalness *occlusion ao height *heightmap *displacement disp bump bumpmap ",
     .suffixes = "curvature cavity thickness msk "},
    {.ending = MT_MAYBE_DATA, .words = "", .suffixes = "metal "},
    {.ending = MT_DATA_IF_GREY, .words = "", .suffixes = "depth "},
    {.ending = MT_ENDS_OPACITY, .words = "opacity ", .suffixes = "alpha mask "},
};

/* Shortens the word to the part of it that is the ending. */
static mt_ending ending_of(const char *name, word *last) {
    /* A letter past ASCII is part of a longer word, as before the n of the German for green. */
    const bool may_be_suffix = last->start > name && (unsigned char)last->start[-1] < 0x80;
    for (const ending_row *row = endings; row < endings + MT_COUNT(endings); row++) {
        const size_t length = match_among(*last, row->words);
        if (length) {
            *last = (word){last->start + last->length - length, length};
            return row->ending;
        }
        if (may_be_suffix && is_among(*last, row->suffixes))
            return row->ending;
    }
    return MT_NO_ENDING;
}

/* Such words follow the kind of map, as in "brick_nor_gl_1k", "NormalMap", "Height_Utility - Raw"
 * and "rough_Non-Color". */
static bool says_nothing(const char *name, word text, bool by_capitals) {
    static const char trailers[] = "k gl dx ogl opengl open directx direct x map tex texture bit "
                                   "png jpg px lod v copy final new old var hires raw utility "
                                   "linear srgb aces acescg non noncolor ";
    return is_among(text, trailers) ||
           (is_among(text, "color ") &&
            is_among(word_before(name, text.start, by_capitals), "non "));
}

/* `found` gets the last word that says anything, or the part of it that is the ending. */
static mt_ending find_ending(const char *name, const char *end, bool by_capitals, word *found) {
    word last = word_before(name, end, by_capitals);
    while (says_nothing(name, last, by_capitals))
        last = word_before(name, last.start, by_capitals);
    *found = last;
    const mt_ending ending = ending_of(name, found);
    /* The names of packed maps may also come as two words. */
    const word before = word_before(name, last.start, by_capitals);
    const bool after_metal = is_among(before, "metallic metalness ");
    if (ending == MT_ENDS_ROUGHNESS && after_metal)
        return MT_ENDS_ORM;
    if (ending == MT_ENDS_GLOSS && after_metal)
        return MT_ENDS_GLOSS_IN_ALPHA;
    if (is_among(last, "metallic ") && is_among(before, "roughness "))
        return MT_ENDS_ORM;
    return ending;
}

/* In Unreal's convention one letter is enough, as in "T_Wall_R". */
static mt_ending unreal_ending(const char *name, word last) {
    if (strncmp(name, "T_", 2) != 0 || last.start <= name + 2 || last.start[-1] != '_')
        return MT_NO_ENDING;
    if (is_among(last, "d e "))
        return MT_ENDS_COLOR;
    if (is_among(last, "r "))
        return MT_MAYBE_ROUGHNESS;
    return is_among(last, "m h o ") ? MT_ENDS_DATA : MT_NO_ENDING;
}

static mt_ending read_ending(const char *name, const char *end, bool blended, word *found) {
    /* Poliigon adds the workflow to every map's name, as in "Oak_COL_2K_METALNESS". */
    const char *workflow = strstr(name, "K_METALNESS.");
    if (!workflow)
        workflow = strstr(name, "K_SPECULAR.");
    mt_ending ending = workflow ? find_ending(name, workflow, false, found) : MT_NO_ENDING;
    /* Whole runs of letters come first, so that any mix of cases reads alike. */
    if (!ending)
        ending = find_ending(name, end, false, found);
    if (!ending)
        ending = find_ending(name, end, true, found);
    if (!ending && !blended)
        ending = unreal_ending(name, *found);
    return ending;
}

static void read_hints(const char *name, const char *end, mt_name *result) {
    static const char cutouts[] = "cutout masked leaf leaves foliage grass fern bush branch twig "
                                  "needles ivy plant flower flowers tree hair fur fence chainlink "
                                  "wire net grate lattice thorn thorns vine vines weeds reeds "
                                  "shrub hedge frond twigs branches ";
    static const char blended[] = "ui *gui hud icon icons button btn font logo cursor sprite "
                                  "sprites spritesheet tileset tilesheet "
                                  "decal splat particle smoke fire flame glow cloud glass shadow ";
    for (word text = word_before(name, end, true); text.length;
         text = word_before(name, text.start, true)) {
        result->has_resolution |=
            is_among(text, "k ") && text.start > name && isdigit((unsigned char)text.start[-1]);
        result->mentions_roughness |= is_among(text, "roughness ");
        result->mentions_data |=
            is_among(text, "metalness occlusion height heightmap displacement ");
        result->suggests_cutout |= is_among(text, cutouts);
        result->suggests_blending |= is_among(text, blended);
    }
}

/* Packed maps list several channels before their ending, as in "wall_occlusionRoughnessMetallic".
 */
static const char *end_of_material(const char *name, const char *ending) {
    static const char channels[] = "occlusion ao metallic metalness roughness ambient mixed base ";
    const char *end = ending;
    for (word text = word_before(name, end, true); is_among(text, channels);
         text = word_before(name, text.start, true))
        end = text.start;
    return end;
}

mt_name mt_read_name(const char *path) {
    mt_name result = {0};
    if (!path)
        return result;
    const char *name = mt_file_name(path);
    const char *end = mt_extension(path);
    read_hints(name, end, &result);
    word ending;
    result.ending = read_ending(name, end, result.suggests_blending, &ending);
    if (result.ending)
        end = end_of_material(name, ending.start);
    result.material_length = (size_t)(end - path);
    return result;
}
