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
static size_t match_among(word w, const char *list) {
    for (const char *end; w.length && *list; list = end + 1) {
        const bool is_tail = *list == '*';
        list += is_tail, end = strchr(list, ' ');
        const size_t length = (size_t)(end - list);
        if ((is_tail ? length <= w.length : length == w.length) &&
            mt_compare_folded(list, w.start + w.length - length, length) == 0)
            return length;
    }
    return 0;
}

static bool is_among(word w, const char *list) {
    return match_among(w, list) > 0;
}

/* The first row that fits wins. A suffix counts only after something else, and not after a letter
 * past ASCII, as in the German for green. */
static const struct {
    mt_ending ending;
    const char *words, *suffixes;
} endings[] = {
    {MT_ENDS_ORM,
     "*metallicroughness *metalroughness *metalrough *roughnessmetallic *roughnessmetalness "
     "*roughnessmetal *roughmetal orm ",
     "mra mrao mro mr aorm ormh ord ordp dpr "},
    {MT_ENDS_GLOSS_IN_ALPHA, "*metallicsmoothness *metallicgloss maskmap ", "mads mohs "},
    {MT_ENDS_COLOR, "*albedo *basecolor *basecolour *diffuse *emissive albedotransparency basemap ",
     "color colour col diff dif alb emission bc "},
    {MT_ENDS_NORMAL, "*normalmap *normalgl *normaldx nrm nrml nmap ddn ", "nor nml nm "},
    {MT_MAYBE_NORMAL, "normal normals norm nor ", "n "},
    {MT_ENDS_ROUGHNESS, "*roughness *roughnessmap rgh ", ""},
    {MT_MAYBE_ROUGHNESS, "rough ", ""},
    {MT_ENDS_GLOSS, "gloss glossmap *glossiness *smoothness ", ""},
    {MT_MAYBE_ORM, "arm ", ""},
    {MT_ENDS_ROUGHNESS_IN_RED, "", "rma rmo rmao rmh "},
    {MT_ENDS_DATA,
     "*metallic *metalness *occlusion ao height *heightmap *displacement disp bump bumpmap ",
     "curvature cavity thickness msk "},
    {MT_MAYBE_DATA, "", "metal "},
    {MT_DATA_IF_GREY, "", "depth "},
    {MT_ENDS_OPACITY, "opacity ", "alpha mask "}};

/* Shortens the word to its ending. */
static mt_ending ending_of(const char *name, word *w) {
    for (size_t i = 0; i < MT_COUNT(endings); i++) {
        const size_t length = match_among(*w, endings[i].words);
        if (length)
            *w = (word){w->start + w->length - length, length};
        if (length ||
            (w->start > name && !(w->start[-1] & 0x80) && is_among(*w, endings[i].suffixes)))
            return endings[i].ending;
    }
    return MT_NO_ENDING;
}

static mt_ending find_ending(const char *name, const char *end, bool by_capitals, word *found) {
    /* These say nothing, as in "brick_nor_gl_1k", "NormalMap" and "Height_Utility - Raw". */
    static const char trailers[] = "k gl dx ogl opengl open directx direct x map tex texture bit "
                                   "png jpg px lod v copy final new old var hires raw utility "
                                   "linear srgb aces acescg non noncolor ";
    word w = word_before(name, end, by_capitals);
    while (is_among(w, trailers) ||
           (is_among(w, "color ") && is_among(word_before(name, w.start, by_capitals), "non ")))
        w = word_before(name, w.start, by_capitals);
    *found = w;
    const mt_ending ending = ending_of(name, found);
    const word before = word_before(name, w.start, by_capitals);
    const bool after_metal = is_among(before, "metallic metalness ");
    return ending == MT_ENDS_ROUGHNESS && after_metal                   ? MT_ENDS_ORM
           : ending == MT_ENDS_GLOSS && after_metal                     ? MT_ENDS_GLOSS_IN_ALPHA
           : is_among(w, "metallic ") && is_among(before, "roughness ") ? MT_ENDS_ORM
                                                                        : ending;
}

static mt_ending read_ending(const char *name, const char *end, bool blended, word *found) {
    /* Poliigon adds the workflow to every map's name, as in "Oak_COL_2K_METALNESS". */
    const char *workflow = strstr(name, "K_METALNESS.");
    workflow = workflow ? workflow : strstr(name, "K_SPECULAR.");
    mt_ending ending = workflow ? find_ending(name, workflow, false, found) : MT_NO_ENDING;
    /* Whole runs of letters come first, so that any mix of cases reads alike. */
    ending = ending ? ending : find_ending(name, end, false, found);
    ending = ending ? ending : find_ending(name, end, true, found);
    /* In Unreal's convention one letter is enough, as in "T_Wall_R". */
    if (ending || blended || strncmp(name, "T_", 2) != 0 || found->start <= name + 2 ||
        found->start[-1] != '_')
        return ending;
    return is_among(*found, "d e ")     ? MT_ENDS_COLOR
           : is_among(*found, "r ")     ? MT_MAYBE_ROUGHNESS
           : is_among(*found, "m h o ") ? MT_ENDS_DATA
                                        : MT_NO_ENDING;
}

mt_name mt_read_name(const char *path) {
    static const char cutouts[] = "cutout masked leaf leaves foliage grass fern bush branch twig "
                                  "needles ivy plant flower flowers tree hair fur fence chainlink "
                                  "wire net grate lattice thorn thorns vine vines weeds reeds "
                                  "shrub hedge frond twigs branches ";
    static const char blended[] = "ui *gui hud icon icons button btn font logo cursor sprite "
                                  "sprites spritesheet tileset tilesheet "
                                  "decal splat particle smoke fire flame glow cloud glass shadow ";
    mt_name result = {0};
    if (!path)
        return result;
    const char *name = mt_file_name(path), *end = mt_extension(path);
    for (word w = word_before(name, end, true); w.length; w = word_before(name, w.start, true)) {
        result.has_resolution |=
            is_among(w, "k ") && w.start > name && isdigit((unsigned char)w.start[-1]);
        result.mentions_roughness |= is_among(w, "roughness ");
        result.mentions_data |= is_among(w, "metalness occlusion height heightmap displacement ");
        result.suggests_cutout |= is_among(w, cutouts);
        result.suggests_blending |= is_among(w, blended);
    }
    word ending;
    result.ending = read_ending(name, end, result.suggests_blending, &ending);
    /* Packed maps list several channels, as in "wall_occlusionRoughnessMetallic". */
    const char *stem_end = result.ending ? ending.start : end;
    for (word w = word_before(name, stem_end, true);
         result.ending &&
         is_among(w, "occlusion ao metallic metalness roughness ambient mixed base ");
         w = word_before(name, w.start, true))
        stem_end = w.start;
    result.material_length = (size_t)(stem_end - path);
    return result;
}
