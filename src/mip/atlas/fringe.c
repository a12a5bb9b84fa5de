#include "mip/atlas/fringe.h"

/* The background is judged from a lattice of at most this many texels a side. */
enum { LATTICE_SIDE = 64 };

typedef struct ballot {
    const uint8_t *candidate; /* a texel of the image */
    size_t lead;              /* while electing: its votes less those against it */
    size_t votes, voters;     /* while verifying */
} ballot;

static bool is_candidate(const ballot *vote, const uint8_t *texel, size_t size) {
    return vote->candidate && memcmp(texel, vote->candidate, size) == 0;
}

static void elect(ballot *vote, const uint8_t *texel, size_t size) {
    if (vote->lead == 0)
        vote->candidate = texel;
    if (is_candidate(vote, texel, size))
        vote->lead++;
    else
        vote->lead--;
}

static void verify(ballot *vote, const uint8_t *texel, size_t size) {
    vote->votes += is_candidate(vote, texel, size);
    vote->voters++;
}

/* Calls `count` for each texel of the lattice that no triangle touches. Each row of the lattice is
 * shifted by a texel, so that it does not line up with a regular layout. */
static void poll_gutter(mt_rows texels, const mt_bitmap *covered, const mt_bitmap *touched,
                        void (*count)(ballot *, const uint8_t *, size_t), ballot *vote) {
    const int step_x = 1 + touched->width / LATTICE_SIDE;
    const int step_y = 1 + touched->height / LATTICE_SIDE;
    for (int y = 0; y < touched->height; y += step_y)
        for (int x = y / step_y % step_x; x < touched->width; x += step_x)
            if (!((mt_bits_at(covered, x, y) | mt_bits_at(touched, x, y)) & 1))
                count(vote, mt_rows_texel(texels, x, y), texels.size);
}

/* Returns a texel with the value that over half of the gutter has, or NULL if there is none. This
 * is Boyer and Moore's majority vote: one pass elects a candidate, and a second verifies it. */
static const uint8_t *find_background(mt_rows texels, const mt_bitmap *covered,
                                      const mt_bitmap *touched) {
    ballot vote = {0};
    poll_gutter(texels, covered, touched, elect, &vote);
    poll_gutter(texels, covered, touched, verify, &vote);
    return 2 * vote.votes > vote.voters ? vote.candidate : NULL;
}

void mt_keep_painted_fringe(const mt_image *image, const mt_bitmap *covered,
                            const mt_bitmap *touched) {
    const mt_rows texels = mt_rows_of(image);
    const uint8_t *background = find_background(texels, covered, touched);
    for (int y = 0; y < touched->height; y++) {
        for (int left = 0; left < touched->width; left += 64) {
            uint64_t *word = mt_word_at(touched, left, y);
            *word &= ~*mt_word_at(covered, left, y);
            if (!background)
                continue;
            for (uint64_t bits = *word; bits; bits &= bits - 1) {
                const int x = __builtin_ctzll(bits);
                if (memcmp(mt_rows_texel(texels, left + x, y), background, texels.size) == 0)
                    *word &= ~((uint64_t)1 << x);
            }
        }
    }
}
