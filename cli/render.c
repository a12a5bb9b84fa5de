#include "cli.h"

static const char help[] =
    "Usage: multum render INPUT -o OUT.png [options]\n"
    "\n"
    "Draws an image or a baked texture on a floor or a sphere, or a glTF, GLB or OBJ model, as a "
    "GPU would.\n"
    "\n"
    "  --sampler NAME      nearest, bilinear (both without mips), trilinear, aniso, ewa, ripmap "
    "or\n"
    "                      reference; default auto: aniso, or a model's own sampler states\n"
    "  --anisotropy N      the most probes: up to 16, or 64 for ewa\n"
    "  --bias X            add to the LOD\n"
    "  --size WxH          default 1280x720; a sheet's panels are 480x270\n"
    "  --view VIEW         shaded (default), lod, anisotropy, error or sheet\n"
    "  --strength X        of a view's tint, up to 1\n"
    "  --affine            interpolate without perspective correction\n"
    "  --psnr              measure the picture against the reference\n"
    "  --probe X,Y         print one pixel's footprint\n"
    "Scene:\n"
    "  --scene SCENE       floor (default) or sphere, for a texture\n"
    "  --tiling X          repeat the texture X times as often\n"
    "  --wrap MODE[,V]     repeat (default), clamp, mirror or border\n"
    "  --normal FILE       a normal map; this and the next light the scene\n"
    "  --roughness FILE    a roughness map\n"
    "  --shading MODE      auto, unlit or ggx\n"
    "  --alpha MODE        auto, opaque, test or blend\n"
    "  --cutoff X          of the alpha test, which it turns on\n"
    "  --textures FOLDER   draw a model with a project's outputs, or with FOLDER/NAME.ktx2\n"
    "  --swap NAME=FILE    use FILE for one of a model's images; may be repeated\n"
    "  --variant NAME      draw a glTF with the materials of this variant\n"
    "Camera:\n"
    "  --height X   --distance X   --pitch DEGREES   --yaw DEGREES   --fov DEGREES\n"
    "  --frames N          move it, write OUT_0000.png and so on, and measure the flicker\n"
    "  --speed X           per frame: floor units, or degrees around a model\n"
    "  --taa               temporal antialiasing\n"
    "\n"
    "  -q, --quiet         print only errors\n" COMMON_HELP "\n"
    "Examples:\n"
    "  multum render bricks.ktx2 -o floor.png --sampler trilinear --view lod\n"
    "  multum render bricks.png -o sheet.png --view sheet\n"
    "  multum render chair.gltf -o chair.png --textures baked/\n"
    "  multum render fence.png -o fly.png --cutoff 0.5 --frames 30 --taa --size 640x360\n";

enum {
    SAMPLER = OPTION_OWN,
    ANISOTROPY,
    BIAS,
    SIZE,
    VIEW,
    STRENGTH,
    AFFINE,
    PSNR,
    PROBE,
    SCENE,
    TILING,
    WRAP,
    NORMAL,
    ROUGHNESS,
    SHADING,
    ALPHA,
    CUTOFF,
    TEXTURES,
    SWAP,
    VARIANT,
    HEIGHT,
    DISTANCE,
    PITCH,
    YAW,
    FOV,
    FRAMES,
    SPEED,
    TAA
};

static const struct option options[] = {VALUE("output", 'o'),
                                        FLAG("quiet", 'q'),
                                        VALUE("sampler", SAMPLER),
                                        VALUE("anisotropy", ANISOTROPY),
                                        VALUE("bias", BIAS),
                                        VALUE("size", SIZE),
                                        VALUE("view", VIEW),
                                        VALUE("strength", STRENGTH),
                                        FLAG("affine", AFFINE),
                                        FLAG("psnr", PSNR),
                                        VALUE("probe", PROBE),
                                        VALUE("scene", SCENE),
                                        VALUE("tiling", TILING),
                                        VALUE("wrap", WRAP),
                                        VALUE("normal", NORMAL),
                                        VALUE("roughness", ROUGHNESS),
                                        VALUE("shading", SHADING),
                                        VALUE("alpha", ALPHA),
                                        VALUE("cutoff", CUTOFF),
                                        VALUE("textures", TEXTURES),
                                        VALUE("swap", SWAP),
                                        VALUE("variant", VARIANT),
                                        VALUE("height", HEIGHT),
                                        VALUE("distance", DISTANCE),
                                        VALUE("pitch", PITCH),
                                        VALUE("yaw", YAW),
                                        VALUE("fov", FOV),
                                        VALUE("frames", FRAMES),
                                        VALUE("speed", SPEED),
                                        FLAG("taa", TAA),
                                        COMMON_OPTIONS};

/* In the order of the library's enums. */
static const char *const views[] = {"shaded", "lod", "anisotropy", "error", "sheet", NULL};
static const char *const scenes[] = {"auto", "floor", "sphere", NULL};
static const char *const shadings[] = {"auto", "unlit", "ggx", NULL};
static const char *const opacities[] = {"auto", "opaque", "test", "blend", NULL};
static const char *const wraps[] = {"clamp", "repeat", "mirror", "border", NULL};

static multum_render_sampler parse_sampler(const char *text) {
    const char *names[MULTUM_RENDER_REFERENCE + 2];
    for (int i = 0; i <= MULTUM_RENDER_REFERENCE + 1; i++)
        names[i] = multum_render_sampler_name((multum_render_sampler)i);
    return (multum_render_sampler)parse_choice("--sampler", text, names);
}

/* The library takes 0 for its default, so a 0 that was typed becomes too little to show. */
static float keep_zero(float value) {
    static const float next_to_nothing = 0x1p-100F;
    return value != 0 ? value : next_to_nothing;
}

static void apply_picture_option(int option, multum_render_options *o) {
    switch (option) {
    case SAMPLER: o->sampler = parse_sampler(optarg); break;
    case ANISOTROPY: o->max_anisotropy = parse_number("--anisotropy", optarg, 1, 64); break;
    case BIAS: o->lod_bias = parse_real("--bias", optarg, -16, 16); break;
    case SIZE:
        o->height = parse_number("--size", split_value("--size", optarg, "xX", "1920x1080"), 1,
                                 MULTUM_MAX_FRAME_SIDE);
        o->width = parse_number("--size", optarg, 1, MULTUM_MAX_FRAME_SIDE);
        break;
    case VIEW: o->view = (multum_view)parse_choice("--view", optarg, views); break;
    case STRENGTH: o->strength = keep_zero(parse_real("--strength", optarg, 0, 1)); break;
    case AFFINE: o->affine = true; break;
    case PSNR: o->measure = true; break;
    case PROBE:
        o->probe = true;
        o->probe_y = parse_number("--probe", split_value("--probe", optarg, ",", "640,300"), 0,
                                  MULTUM_MAX_FRAME_SIDE);
        o->probe_x = parse_number("--probe", optarg, 0, MULTUM_MAX_FRAME_SIDE);
        break;
    case SHADING: o->shading = (multum_shading)parse_choice("--shading", optarg, shadings); break;
    case HEIGHT: o->camera.height = parse_real("--height", optarg, -1e4F, 1e4F); break;
    case DISTANCE: o->camera.distance = parse_real("--distance", optarg, 0.001F, 1e4F); break;
    case PITCH:
        o->camera.pitch = parse_real("--pitch", optarg, -90, 90), o->camera.has_pitch = true;
        break;
    case YAW: o->camera.yaw = parse_real("--yaw", optarg, -360, 360); break;
    case FOV: o->camera.fov = parse_real("--fov", optarg, 1, 170); break;
    default: break;
    }
}

static void apply_scene_option(int option, multum_scene_options *o, multum_swap *swaps) {
    switch (option) {
    case SCENE: o->kind = (multum_scene_kind)parse_choice("--scene", optarg, scenes); break;
    case TILING: o->tiling = parse_real("--tiling", optarg, 0.001F, 1e4F); break;
    case WRAP: parse_wrap(optarg, wraps, &o->wrap_u, &o->wrap_v), o->has_wrap = true; break;
    case NORMAL: o->normal_map = optarg; break;
    case ROUGHNESS: o->roughness_map = optarg; break;
    case ALPHA: o->opacity = (multum_opacity)parse_choice("--alpha", optarg, opacities); break;
    case CUTOFF: o->cutoff = parse_real("--cutoff", optarg, 0.001F, 1); break;
    case TEXTURES: o->texture_folder = optarg; break;
    case VARIANT: o->variant = optarg; break;
    case SWAP:
        swaps[o->swap_count++] =
            (multum_swap){optarg, split_value("--swap", optarg, "=", "leaves.png=leaves.ktx2")};
        break;
    default: break;
    }
}

static void print_probe(const multum_render_options *o, const multum_render_report *report) {
    const multum_footprint *f = &report->probe;
    printf("pixel %u,%u: ", o->probe_x, o->probe_y);
    if (report->probe_hit)
        printf("uv %.4f,%.4f, LOD %.2f, axes %.2f and %.2f texels, the long one along %.2f,%.2f, "
               "ratio %.2f, probes %u\n",
               report->probe_uv[0], report->probe_uv[1], f->lod, f->long_axis, f->short_axis,
               f->direction[0], f->direction[1], f->ratio, f->probes);
    else
        puts("no texture is drawn there");
}

static void print_summary(const multum_render_job *job, const multum_render_report *report) {
    const bool sheet = job->options.view == MULTUM_VIEW_SHEET;
    print_text(stdout, job->input);
    fputs(" -> ", stdout);
    print_text(stdout, job->output);
    printf(": %ux%u, sampler %s%s, %.1f ms", report->width, report->height,
           sheet ? "all" : multum_render_sampler_name(job->options.sampler),
           job->motion.taa ? " with TAA" : "", 1000 * report->score.seconds);
    if (report->score.psnr > 0)
        printf(", PSNR %.2f dB", report->score.psnr);
    if (job->motion.frames > 1)
        printf(", %u frames, flicker %.2f", job->motion.frames, report->flicker);
    putchar('\n');
    for (multum_render_sampler s = MULTUM_RENDER_NEAREST; sheet && s < MULTUM_RENDER_REFERENCE; s++)
        printf("  %-10s %6.2f dB %8.1f ms\n", multum_render_sampler_name(s), report->sheet[s].psnr,
               1000 * report->sheet[s].seconds);
}

static int run(const command *self, int argc, char **argv, multum_context *context) {
    enum { MAX_SWAPS = 256 };
    multum_swap swaps[MAX_SWAPS];
    multum_render_job job = {.scene = {.swaps = swaps}};
    bool quiet = false;
    for (int option; (option = next_option(self, argc, argv, context)) != -1;) {
        if (option == SWAP && job.scene.swap_count == MAX_SWAPS)
            usage_error("there are over %d swaps; use --textures", MAX_SWAPS);
        switch (option) {
        case 'o': job.output = optarg; break;
        case 'q': quiet = true; break;
        case FRAMES:
            job.motion.frames = parse_number("--frames", optarg, 1, MULTUM_MAX_FRAMES);
            break;
        case SPEED: job.motion.speed = keep_zero(parse_real("--speed", optarg, -90, 90)); break;
        case TAA: job.motion.taa = true; break;
        default:
            apply_picture_option(option, &job.options);
            apply_scene_option(option, &job.scene, swaps);
            break;
        }
    }
    if (argc - optind != 1 || !job.output)
        usage_error(
            "render needs one input and an output, as in `multum render photo.ktx2 -o floor.png`");
    job.input = argv[optind];
    multum_render_report report;
    watch_progress(context, quiet);
    const multum_status status = multum_render_file(context, &job, &report);
    clear_progress();
    if (status) {
        print_error(context->error);
        return exit_status_for(status);
    }
    if (report.warning[0])
        print_error(report.warning);
    if (!quiet)
        print_summary(&job, &report);
    if (job.options.probe)
        print_probe(&job.options, &report);
    return EXIT_DONE;
}

const command render_command = {"render",
                                "draw a texture or a model as a GPU would, or as it should look",
                                {help},
                                options,
                                run};
