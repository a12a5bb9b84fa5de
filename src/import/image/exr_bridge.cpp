#include "import/image/exr_bridge.h"

#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfIO.h>
#include <ImfInputFile.h>
#include <cstdio>
#include <stdexcept>

namespace {

class Stream : public Imf::IStream {
  public:
    explicit Stream(const mt_exr_request &given) : Imf::IStream("input"), request(given) {
    }

    bool read(char bytes[], int size) override {
        if (size < 0 || !request.read(request.input, offset, bytes, static_cast<size_t>(size)))
            throw std::runtime_error("cut short");
        offset += static_cast<uint64_t>(size);
        return true;
    }

    uint64_t tellg() override {
        return offset;
    }

    void seekg(uint64_t position) override {
        offset = position;
    }

  private:
    const mt_exr_request &request;
    uint64_t offset = 0;
};

void read_rows(const mt_exr_request &request, int first_row, int end_row) {
    Stream stream(request);
    Imf::InputFile file(stream, 0);
    const Imath::Box2i window = file.header().dataWindow();
    const size_t size = request.half ? 2 : 4;
    const char *const absent[] = {"\t0", "\t1", "\t2", "\t3"};
    Imf::FrameBuffer frame;
    for (int c = 0; c < request.channels; c++)
        frame.insert(request.names[c] ? request.names[c] : absent[c],
                     Imf::Slice::Make(request.half ? Imf::HALF : Imf::FLOAT,
                                      request.texels + c * size, window, request.channels * size,
                                      request.pitch, 1, 1, c == 3 ? 1 : 0));
    file.setFrameBuffer(frame);
    file.readPixels(window.min.y + first_row, window.min.y + end_row - 1);
}

} // namespace

bool mt_exr_read_rows(const mt_exr_request *request, int first_row, int end_row,
                      char problem[MT_EXR_PROBLEM_SIZE]) {
    try {
        read_rows(*request, first_row, end_row);
        return true;
    } catch (const std::exception &error) {
        std::snprintf(problem, MT_EXR_PROBLEM_SIZE, "%s", error.what());
        return false;
    }
}
