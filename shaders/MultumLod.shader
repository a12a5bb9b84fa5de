// Tints a surface by the mip level that its texture is read from, in Unity's Universal Render
// Pipeline. Keep multum_lod.hlsl beside this file.
Shader "Multum/LOD Visualiser"
{
    Properties
    {
        [MainTexture] _BaseMap("Texture", 2D) = "white" {}
        _Strength("Tint", Range(0, 1)) = 0.5
        [IntRange] _Anisotropy("The texture's aniso level", Range(1, 16)) = 1
        _Bias("Mip bias", Range(-4, 4)) = 0
        _Cutoff("Alpha cutoff", Range(0, 1)) = 0
    }
    SubShader
    {
        Tags { "RenderType" = "Opaque" "RenderPipeline" = "UniversalPipeline" }
        Pass
        {
            Name "LodBands"

            HLSLPROGRAM
            #pragma target 3.5
            #pragma vertex Vertex
            #pragma fragment Fragment

            #include "Packages/com.unity.render-pipelines.universal/ShaderLibrary/Core.hlsl"
            #include "multum_lod.hlsl"

            TEXTURE2D(_BaseMap);
            SAMPLER(sampler_BaseMap);

            CBUFFER_START(UnityPerMaterial)
                float4 _BaseMap_ST;
                float4 _BaseMap_TexelSize;
                float _Strength;
                float _Anisotropy;
                float _Bias;
                float _Cutoff;
            CBUFFER_END

            struct Attributes
            {
                float4 positionOS : POSITION;
                float2 uv : TEXCOORD0;
            };

            struct Varyings
            {
                float4 positionCS : SV_POSITION;
                float2 uv : TEXCOORD0;
            };

            Varyings Vertex(Attributes input)
            {
                Varyings output;
                output.positionCS = TransformObjectToHClip(input.positionOS.xyz);
                output.uv = TRANSFORM_TEX(input.uv, _BaseMap);
                return output;
            }

            float4 Fragment(Varyings input) : SV_Target
            {
                float4 texel = SAMPLE_TEXTURE2D_BIAS(_BaseMap, sampler_BaseMap, input.uv, _Bias);
                float2 size = _BaseMap_TexelSize.zw;
                float lod = multumLod(input.uv, size, _Anisotropy) + _Bias;
                float lastLevel = floor(log2(max(size.x, size.y) + 0.5));
                clip(texel.a - _Cutoff);
                return float4(lerp(texel.rgb, multumLodColor(lod, lastLevel), _Strength), 1.0);
            }
            ENDHLSL
        }
    }
}
