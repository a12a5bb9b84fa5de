// Times scattered lookups, as a path tracer makes them, turn about with OpenImageIO's TextureSystem
// on one thread. Its tiles are all in memory, and it gets the faster of its single and batched
// calls.
#include <OpenImageIO/imagebufalgo.h>
#include <OpenImageIO/texture.h>
#include <algorithm>
#include <chrono>
#include <multum/multum.h>
#include <random>
#include <unistd.h>

namespace {

constexpr int side = 2048, count = 1 << 18, rounds = 7, batch = OIIO::Tex::BatchWidth;

struct Lookups {
    std::vector<float> u, v, du_dx, dv_dx, du_dy, dv_dy;
};

// Footprints of 1 to 32 texels across, at any angle, up to `ratio` times as long.
Lookups scatter(float ratio) {
    std::mt19937 random(1); // NOLINT(cert-msc32-c,cert-msc51-cpp)
    std::uniform_real_distribution<float> unit;
    Lookups l;
    for (int i = 0; i < count; i++) {
        const float across = std::exp2(5 * unit(random)) / side,
                    along = across * std::pow(ratio, unit(random)), turn = 6.2832F * unit(random);
        l.u.push_back(unit(random)), l.v.push_back(unit(random));
        l.du_dx.push_back(along * std::cos(turn)), l.dv_dx.push_back(along * std::sin(turn));
        l.du_dy.push_back(-across * std::sin(turn)), l.dv_dy.push_back(across * std::cos(turn));
    }
    return l;
}

std::vector<double> million_a_second(const std::vector<std::function<void()>> &contenders) {
    std::vector<std::vector<double>> times(contenders.size());
    for (int round = 0; round < rounds; round++) {
        for (size_t i = 0; i < contenders.size(); i++) {
            const auto start = std::chrono::steady_clock::now();
            contenders[i]();
            times[i].push_back(
                std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
        }
    }
    std::vector<double> speeds;
    for (auto &t : times) {
        std::sort(t.begin(), t.end());
        speeds.push_back(count / t[rounds / 2] / 1e6);
    }
    return speeds;
}

void race(const char *name, const multum_sampled *ours, OIIO::TextureSystem &system,
          const OIIO::ustring &file, bool anisotropic) {
    const Lookups l = scatter(anisotropic ? 8 : 1);
    std::vector<float> out(size_t{4} * count);
    multum_sampler sampler = {};
    sampler.method = anisotropic ? MULTUM_METHOD_ANISOTROPIC : MULTUM_METHOD_ISOTROPIC;
    sampler.wrap[0] = sampler.wrap[1] = MULTUM_WRAP_REPEAT;
    const multum_lookups all = {count,
                                {l.u.data(), l.v.data()},
                                nullptr,
                                {l.du_dx.data(), l.dv_dx.data()},
                                {l.du_dy.data(), l.dv_dy.data()},
                                false};
    float *const planes[] = {&out[0], &out[count], &out[2 * count], &out[3 * count]};

    auto *thread = system.get_perthread_info();
    auto *handle = system.get_texture_handle(file, thread);
    OIIO::TextureOpt one;
    OIIO::TextureOptBatch many;
    const auto configure = [&](auto &options) {
        using Options = std::remove_reference_t<decltype(options)>;
        options.swrap = options.twrap =
            static_cast<decltype(Options::swrap)>(OIIO::Tex::Wrap::Periodic);
        options.mipmode = static_cast<decltype(Options::mipmode)>(
            anisotropic ? OIIO::Tex::MipMode::Aniso : OIIO::Tex::MipMode::Trilinear);
        options.interpmode =
            static_cast<decltype(Options::interpmode)>(OIIO::Tex::InterpMode::Bilinear);
        options.anisotropic = 16;
    };
    configure(one), configure(many);
    for (int i = 0; i < batch; i++)
        many.sblur[i] = many.tblur[i] = 0, many.swidth[i] = many.twidth[i] = 1;

    bool done = true;
    const auto speeds = million_a_second(
        {[&] { multum_sample_batch(ours, &sampler, &all, planes); },
         [&] {
             for (int i = 0; i < count; i++) {
                 const multum_lookup lookup = {
                     {l.u[i], l.v[i]}, true, 0, {l.du_dx[i], l.dv_dx[i]}, {l.du_dy[i], l.dv_dy[i]}};
                 multum_sample(ours, &sampler, &lookup, &out[4 * i]);
             }
         },
         [&] {
             for (int i = 0; i < count; i++)
                 done &= system.texture(handle, thread, one, l.u[i], l.v[i], l.du_dx[i], l.dv_dx[i],
                                        l.du_dy[i], l.dv_dy[i], 4, &out[4 * i]);
         },
         [&] {
             for (int i = 0; i < count; i += batch)
                 done &= system.texture(handle, thread, many, OIIO::Tex::RunMaskOn, &l.u[i],
                                        &l.v[i], &l.du_dx[i], &l.dv_dx[i], &l.du_dy[i], &l.dv_dy[i],
                                        4, &out[4 * i]);
         }});
    const double peer = done ? std::max(speeds[2], speeds[3]) : NAN;
    std::printf("%-20s %8.1f %12.2f %6.1fx %14.1f %6.1fx\n", name, speeds[0], peer,
                speeds[0] / peer, speeds[1], speeds[1] / peer);
}

} // namespace

int main() { // NOLINT(bugprone-exception-escape)
    multum_texture texture = {MULTUM_FORMAT_RGBA8, side, side};
    texture.srgb = true;
    multum_sampled *sampled = nullptr;
    char path[] = "/tmp/multum-bench-XXXXXX.tx";
    if (multum_texture_allocate(nullptr, &texture) || close(mkstemps(path, 3)) != 0)
        return 1;
    auto *texels = static_cast<uint8_t *>(texture.levels[0].data);
    std::generate_n(texels, texture.levels[0].size,
                    std::mt19937(2)); // NOLINT(cert-msc32-c,cert-msc51-cpp)
    const OIIO::ImageBuf image(OIIO::ImageSpec(side, side, 4, OIIO::TypeDesc::UINT8), texels);
    if (!OIIO::ImageBufAlgo::make_texture(OIIO::ImageBufAlgo::MakeTxTexture, image, path,
                                          OIIO::ImageSpec()) ||
        multum_generate_levels(nullptr, &texture, nullptr, nullptr) ||
        multum_sampled_create(nullptr, &texture, nullptr, &sampled))
        return 1;
    auto system = OIIO::TextureSystem::create();
    system->attribute("max_memory_MB", 1024.0F);
    std::printf("\nScattered lookups in a %dx%d RGBA8 texture, million a second on one thread\n\n",
                side, side);
    std::printf("%-20s %8s %12s %7s %14s %7s\n", "filter", "batch", "OpenImageIO", "ratio",
                "one at a time", "ratio");
    race("trilinear", sampled, *system, OIIO::ustring(path), false);
    race("16x anisotropic", sampled, *system, OIIO::ustring(path), true);
    multum_sampled_free(sampled);
    multum_texture_free(&texture);
    return unlink(path) != 0;
}
