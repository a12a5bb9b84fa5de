/* Each of the ASTC search's error weights moves error away from the texels that it favours. The
 * images are noise, which no block can hold, so the search always has error to place. */
#include "support.h"

enum { SIDE = 96, TEXELS = SIDE * SIDE, RED = 0, GREEN = 1, BLUE = 2, ALPHA = 3 };

typedef struct image {
    uint8_t texels[TEXELS][4];
} image;

static image source, decoded;

static uint8_t around(int middle, int reach) {
    return (uint8_t)(middle - reach + (int)random_below(2 * (uint32_t)reach + 1));
}

/* Encodes the source's first `width` columns as 6x6 blocks, and decodes them. */
static void round_trip(multum_error_goal goal, uint32_t width) {
    static uint8_t blocks[TEXELS / 36][16];
    const multum_encoder_options options = {.format = MULTUM_FORMAT_ASTC_6X6, .goal = goal};
    const multum_block_rectangle to_blocks = {.width = width,
                                              .height = SIDE,
                                              .source = &source,
                                              .source_pitch = 4 * SIDE,
                                              .destination = blocks};
    const multum_block_rectangle to_texels = {.width = width,
                                              .height = SIDE,
                                              .source = blocks,
                                              .destination = &decoded,
                                              .destination_pitch = 4 * SIDE};
    multum_encoder *encoder;
    multum_scratch *scratch;
    assert_done(multum_encoder_create(&context, &options, &encoder));
    assert_done(multum_scratch_create(&context, encoder, NULL, &scratch));
    assert_done(multum_encode(&context, encoder, scratch, &to_blocks, 1));
    assert_done(multum_decode(&context, encoder, scratch, &to_texels, 1));
    multum_scratch_free(scratch);
    multum_encoder_free(encoder);
}

/* The squared error of a source channel and a decoded one, over the texels that `counted` marks, or
 * over all if it is NULL. */
static double error_between(int source_channel, int decoded_channel, const bool *counted) {
    double sum = 0;
    for (int i = 0; i < TEXELS; i++)
        if (!counted || counted[i])
            sum += pow(source.texels[i][source_channel] - decoded.texels[i][decoded_channel], 2);
    return sum;
}

static double error_of(int channel, const bool *counted) {
    return error_between(channel, channel, counted);
}

static void assert_clearly_less(double favoured, double other) {
    if (!(favoured < 0.8 * other))
        fail_msg("the favoured error is %.2f of the other", favoured / other);
}

static void fill_with_noise(void) {
    seed(1);
    for (int i = 0; i < TEXELS; i++)
        for (int c = 0; c < 4; c++)
            source.texels[i][c] = around(128, 60);
}

TEST(colour_that_alpha_shows_is_favoured) {
    static bool shown[TEXELS];
    fill_with_noise();
    for (int i = 0; i < TEXELS; i++) {
        shown[i] = i % 6 < 2;
        source.texels[i][ALPHA] = shown[i] ? 255 : 0;
    }
    round_trip((multum_error_goal){0}, SIDE);
    const double plain = error_of(GREEN, shown);
    round_trip((multum_error_goal){.alpha_hides_color = true}, SIDE);
    assert_clearly_less(error_of(GREEN, shown), plain);
}

TEST(values_near_a_cutoff_are_favoured_in_any_channel) {
    static bool near_cutoff[TEXELS];
    fill_with_noise();
    for (int c = 0; c < 4; c++) {
        for (int i = 0; i < TEXELS; i++)
            near_cutoff[i] = source.texels[i][c] > 145 && source.texels[i][c] < 161;
        multum_error_goal goal = {0};
        round_trip(goal, SIDE);
        const double plain = error_of(c, near_cutoff);
        goal.cutoffs[c] = 153 / 255.0F;
        round_trip(goal, SIDE);
        assert_clearly_less(error_of(c, near_cutoff), plain);
    }
}

TEST(the_coordinate_along_which_a_normal_leans_is_favoured) {
    for (int leaning = RED; leaning <= GREEN; leaning++) {
        seed(1);
        for (int i = 0; i < TEXELS; i++)
            for (int c = RED; c <= GREEN; c++)
                source.texels[i][c] = around(c == leaning ? 235 : 128, 12);
        round_trip((multum_error_goal){.rebuilds_z = true}, SIDE);
        const double errors[2] = {error_between(RED, RED, NULL), error_between(GREEN, ALPHA, NULL)};
        assert_clearly_less(errors[leaning], errors[1 - leaning]);
    }
}

TEST(grey_counts_as_three_channels_beside_alpha) {
    fill_with_noise();
    for (int i = 0; i < TEXELS; i++)
        memset(source.texels[i], source.texels[i][RED], 3);
    round_trip((multum_error_goal){0}, SIDE);
    assert_clearly_less(error_of(BLUE, NULL), error_of(ALPHA, NULL));
}

TEST(texels_past_the_edge_take_nothing_from_those_inside) {
    static bool first_column[TEXELS];
    fill_with_noise();
    for (int i = 0; i < TEXELS; i++) {
        first_column[i] = i % SIDE == 0;
        if (i % SIDE >= 2)
            memcpy(source.texels[i], source.texels[i - 1], 4);
    }
    /* Both searches see the same blocks, but the second knows that four columns are padding. */
    double errors[2] = {0};
    for (int padded = 0; padded < 2; padded++) {
        round_trip((multum_error_goal){0}, padded ? 2 : 6);
        for (int c = 0; c < 4; c++)
            errors[padded] += error_of(c, first_column);
    }
    assert_clearly_less(errors[1], errors[0]);
}

RUN_TESTS(T(colour_that_alpha_shows_is_favoured),
          T(values_near_a_cutoff_are_favoured_in_any_channel),
          T(the_coordinate_along_which_a_normal_leans_is_favoured),
          T(grey_counts_as_three_channels_beside_alpha),
          T(texels_past_the_edge_take_nothing_from_those_inside))
