/* Written by tools/fit_codecs.c, which says what each value is fitted to. */
static const mt_index_loss mt_index_losses = {
    .bc7_partition_2_bits = 0.07F,
    .bc7_partition_3_bits = 0.025F,
    .bc6h_partition = 0.015F,
    .rotation_2_bits = 0.05F,
    .rotation_3_bits = 0.012F,
};
