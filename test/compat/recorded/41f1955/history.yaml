time: 2030-01-07T12:03:13.960Z
lease:
  annotations:
    lock.wproxy/format: '1'
    wproxy/progress: '{"version":1,"groups":[{"text":"sync 999bc02c2117 done","hosts":"kcS5TdCEwoa9"}]}'
    wproxy/rollouts: '{"version":1,"rollouts":[{"id":"2030-01-07T12:01:40.885Z","revision":"999bc02c2117","hosts":["win-1","win-2"]}]}'
    wproxy/history: '{"version":1,"archived":true,"runs":"H4sIAAAAAAAAA72S226bQBCGX8Way2hJWNYGs1d1nINPNcQmju0osoBdDCkHGxYwjiL1afpgfZIKp1FOatqr3u3s/+/M7Mx3+wABAwppHktEBQRuEkV2fLjiWR5xQJAJOxWcdQRQUGQiSzKWZM3CCpUxJeqxTOQlIOAx+7vJqV4XS7mdJTHQOA/DOiqCLHgdZ3lY53N9O15zBggYF3YQAoVR4AnOaKNnh4KzhlM1DklbtNHtXUqk2TjbWcOgcJzSrKzY97Hh6mYx03iibpmy7V53vLBYXCyzZUGqrWOl5cDLZ9yd5tZ5iyljd1R6/rgZrlQpVHtldo37qnJZYunKbc26s73u7KdETaymr0Vq4KQJrgYXp3upv96dsd78Ro0kfTHZYrOqrm5W2wt9NwzwZny9ZNiMJrqRW0MiRh1DWrSqTkGIqZHI2PTtr2qYS6PFZpgrbrxT9oKFpO92l1u8Er3S6LXlebBbeMbp1Uop1kXbmBrSVA6igO+z3eCc+PcbeaDP75nXSZeW1plU3s/vP+q9HmaYAb29ew66SR4LoDICP8nEb6k+PguP6DUd2hs6sip2/4WN5udsEIrJsd58x4b2CRug67rjyoqrYPzk+0DJy18f4FtwaJfHBSCI7YgDhZ5lmStzYswXgMB2xVPefMNsUfPucC9Ja58vxIaenGSFS4+Ojr6sk4Qd850dbUJOCVba9WtP8PSjNeYlT99662H+qZnp/+/mPQXKCwW3UAaxhAFh1Gyjl7liVO/iDj3pCqCWjJraR8NbipTHu1/Mkr7wZQQAAA=="}'
    wproxy/turn-times: '{"version":1,"ms":[44910,47690,47700,47690]}'
    wproxy/resumes: '{"version":1,"groups":[{"text":"+2030-01-07T12:01:36.020Z","hosts":"kcS5TdCEwoa9"}]}'
  spec:
    holderIdentity: ''
    leaseDurationSeconds: 1
    acquireTime: 2030-01-07T12:01:37.275000Z
    renewTime: 2030-01-07T12:03:13.950000Z
    leaseTransitions: 2
archive:
  annotations:
    wproxy/history: '{"version":1,"archived":false,"runs":"H4sIAAAAAAAAA8W8V6+s6qJg91eW9mPr0CaH82RSQZFzal0hcs6ZVv93a9/rbvuubVvL6+Hst1mzvgImDH2MmgP4b//9jyb/459/rMcIQH/8449sGoZk/PM32zNmf/zjj21P1r3I6f2Pf/4BgwgIgBAAEg4E/xME/wmC/xUEweiPf/xRjPn/8yDonwj2XyEI+3NQ+vzf1rQWyTaNf/xzPPr+z1dnszV/vv4Dz0uERLISQQjw38dtR//ngrM6Gasi/3Mj//2n7Y9//rf//kfX/PvWFuP5xz/+GJOh+OOff4iOY8SGpQfhH//4I8n2/1hukv/52bQop7X4n6tNyr1Y//jnH/W+z//83/637cz++V/+y3/536tpyv9rcSfD3Bf/RCCY/ON//OP/fVX2v2hdmv7/b0X/NeuPbS/W/7n0fz9M+9r8uef++5+fLPI//vnf/jrs3/7c6cN0/vvb//Y//se//c89zk7HuP/xT+Qff9TTtv+5///bH1fz74cT+geK/eP/OkTQP/7clH/7x3+8D//xD5T4B0r+dcC//cei/s8Fw3/+5f8LR/g/4Vgn/f7/jeN/kIZiv4Aj+p9xhP9vOP7BigIA/TAQ7WMfjIi/A0dPwdtX1sHBVaZbQJCAsJjxVO6GXQCdZ3FRBjU7JRF5mLDxB2lCtB0sjIegcU4UJQpPfl9GAN2bAqM62mUuw0jf5eGJmALQtJVYljvbVAjbXzaN2LBuu+GK7o2qL6j9lI+5Ruk69nJHqDWIHNsp1AWaQKtatsySAbTu5d/vtQMybFjQ078lyZjwkdWxmnhjs0e0veAmj+DLN/YJp0Hc2tPRwfy0WePyi0xbPN05fUw/wU2BfgYO1FYYJhPijt5+xPQL7audSB0IH0rlJQdwzB76mfUFs62iALLWvs2IvWIw2iitOFO4IEJcxN87xZ/zoCxicoXv68Fljl3m9RFktd2oFXlkUgZdmXa5p8tkRMkmyUsZZP8IeWvX0PXJKXNvxZS9wz1Pr3x6nMAxdY/iDk8d8MLjCp7fQdD+9Ncfvz2B/Mw2+H+x/Z/ZBP8Tm8hvsUn8ylT5H4P+F5vIz2zCPyrk3BAkkqXWCaBOTfka2apAv/jd4OAIc/R7ZLAuJd0lej0dDK362NDvRL3rDlXvFT6hX/cU9jGHiDkb6SB6nACrQypBa6hPMg0GwX+rfmtbmjvsr+v5DWNxh5xcuV+EGxBd5J74q8amF9jfl1gvqVL77PwSduEAuplEjMTb32ipclr151KCeIIBGIDi9LKdY3RujjjBuQhSxjX8yDsb0GgqKY2S+oTM6Y9MLinHdK+mgP1tHKsbCfOizrYOae9mvURUEfUIwLkTe9VTRJ85jilCnQpRJ/Xi2nvrpZXBXeipbpDi26JGISZUhV48qWmBmKf5NuHTG/mq0eDu5yOrMWcoW3iZF6O2OIhds9qC6hyafUzwe8ptdo8lErgatCoe6tvXha+6A2GqY+gtuYCnisJdqcskKR3XSbUlwXJ7qMjRaci75r+cTfS32KR+Zd6k/vO8if7MJvLDuYCi9PXwCwUk6HzqkIZqr1DVkUkFAtU+1VDZaX5097QmwfyMFdmjQr5e77BUOJCgM5kk93Q2ubpxVN2rnNIJtoknGn2X5WjmD2bgDt3hL6go2+O8MCTTZv7p76ktEA17WyGplRA1Jc/sdrQDYMj/wlFHG6YnXjtrYaRtW04S2Q5ytTe2QDBcGnmnGfKFPYQaJasOle5i0qxBXfpheW5y7EPNDNIOm8s75hXq8E9uva97RBhHLvl0L0OrT23FaVk3jVUuszhAEODWCEwp8tGLngSdl60Tg/mA2h3saVxNOQOfhzqIsrZJWioG6AZeSyo51uUE9xCg6tpVAIuG1w0tpsOXpvyr3UxDfDQq0DidtAfIqO63L71PwrGlq569e2j6YtXK3B4rGX37zk8XVSpp4Nr7z2SCvXwzUItv3xe9iZO2SeBfzyb2O2zC8C/Mm//noP/FJvYzm+gPR+kU6vsle0ZpmMOzj0OeeQhCR9Aavh8UO+1Nezfhkyh6WleRvJ7AyjGnvhQWfTrdzdIqUb6J6O+2D+Hyegagi5jwpKwEtO1PFTRFAzKE7Nlguzp22Rs+yVDXM/ZufHrOeTrmPJNbeKcmEYL3+Im1D9d/E+Gu4hNGQPuseLZSaSznTeG53wCmvxjzth2FgWzFKek5nELhVDSBrs/w6ptFLSNtU470TqmewwNfysuUOv4ifP20VQaK8j3So/saLSHr0vyLSG7O2fl9HbBojj63piCLgfQWPBlqf4Uragj48DTkRHUqmwslO+hlRQNBoOF+LktjkFbliOm49GG98dQaebUIneaZPhjx5qnfpgdaNqjQyXOvEZ7VzhnLht7Wpx3hbo/xYnMUBZHyMXnvhEJWxvxOHgRgQfiZDZWGaUDgl4rhxlL/15/T8d9i81d8E/7JN/Gf2cR+5AZ0FRsB48aOjAhvEKeSXHfjQrQ3VnaiuVDoh+EcIcUX9k0sHzGBNCaUEhNqduAEtVvIXjXae6T7NLLSaGAmpU31HSny9XCfN5iEIBKOEDEfchK2znzFyIz2bm5rwwmVUoM9Sw4fWyQM3vbvigszr7Lp3B4asAcH6mkqCZQ3CaWhibge9wXdPEwlrvPtJATizM5DFlhSaiahDHLK+ulCxP/4Q8WeK+k1Qc7k83bXg4CGC8LcFST6uDWCmAWd55ijuWDeHtyn93IdywmaJ5mMUu0YaTUkiO4TXsln7XkJwYhvJuM+Gg5HfosS+EdCnbVJAi15G6yUI/KtTgor9HN0agKFTT5zADGucE5dDXgk3Ry8r8LU4Ra1SwIZb4ACYntREvLFT/g+D0tdYL7YccN5H8HzUTbTY8xn1lW0gRJJwdSUF+dfzybxW2z+im/CP/km8TOb+I/b5vpGd9YKwo0S9j2u7kEVKWx+PAyu3c1mZ4EP5MvUoGj0zMe6qJs22KKu9+VcMfxWxs4LFhQoECCeROm0+chg1dg+MqHJRCvFZkHw27CDh4VbRjfXA3hFlWuv6K1NfaTHI5YE8aNF/Ykrz6Y9xoN8Of/TRMn7QLteJ0hID65Zis3lSEFcns6czgw0Y3F55Duu346TRjOBQ8LNzfiuQAnpfk3oBH1l7wSR3rF+50YCntxhzN7P6eofqwuc6wHhKmPajZbuScggvrRWqwBQGxY3CEnkSGdMRpo/Io2SrthIIVOUi3P1Z+ALVnamET99wzplm4y1YLhIRJWW2EEUqpHTivdLV2tL536GM58G8m9uHsJKlObWv4+HSb1g8ECDOtRCER9WLySxpMMtLNk2juqhD7UJVIO9pKN1ytSVDHytieFbsOh/OZvkb7H5K74J/+Sb5M9sEj8QVSxz4kyR74xGoxB6BXNpvq/kFdC/2+gHU05RR+6bMepYdFPNxEJyYqOi3ohrkSFaGGp7D/JG/IJKmzW8dK3V1/uJk5rK2VCuJi6HjIG0v0mfPHr0HevxZTpjlGEm2FqfqNtZwa71uS612ueT/aRvVhGgy0VyHxdP9skAk2wmP5Ern1/Vq4X0/inqt/em0p+5E5vdoKMzGSisBa6KGGSK5Eu6k+BqOx4zMwPcuQLWgKzmbgpf/hdKcH1W8ObrzXYZWReKzexMZmBFZVDWoFemhgSfNa2eRB/RR5jXwh0g0hjfy6dPCoqyt53biLyghwt0jmu9GN+MFyZ5mEdwuhqCHoML7RAeFIz5gPrp4LUMD8xwBpV69+WtFzopbhsL9ZVSr4o5+x5eOAbczTYu/zHyApHfw9pPy73xDqjgU/oe8W0ZRPuvnzep32ET+RXfRH7yTepnNskfynHwSlRi9YxrH97T24uGKQQiExt4ZizJMs1opeJ9roRVr6GAmAGGVW2DfPzS7s/hdCAs+jiAW7vSa4RRXOhFqlV2gly8GLdOfzwgxhoaB3gsGJJQvUoQpiFxtjsJQTMQKDc1cwft4bmRqjtTzxy6fN4dMWAb6WyMuwrQWbRAiMLxyj92OaQelARSPnJkq7sFZbExcca3qJlcxYX50xb1ufvXJjblHidHAkOdfgYvHKFlcQ/VjGBUKSnGmZRPJwr0clXDy7Ob75pUZ24g6hsB3/hUyoMgGTX07JcuVrvLok1fYJKR1X3X0OeiAd+tIh761tps9VDJhkxEyhKpc0rVDxpQNLLviielq9QmKeuRHwEhVy3t157004EJTVPrJwkML5GLt22f+q+ySpYTgGEzKV/dQ/F5Qx5CT1IjJWl5EC+CIZl/PZsQ+Ftw/opwIj8JJwT+TCf1g7f1VnfXJVlh6WophIZba3CNyQoqRhrfgNboMM+gs2QSCHNwlNEB6EasCl6eNvuEOejJauCF0JpxBWEEeTen80bPVtt2n2QjZXcd0P6TiZejRdsb8SQD8nmei+j15A5kIs+eBlWT2VikjDDpHxsznTwp5HNwPm1q8kI5L2QWKvGdm+vrpWzkEmoASCgzLs0udVYK3meOMi6UgW0TWDsTXjE6C849EHejfWCitUww2iEQwX0yg+a+VmQFu1xcPKybJZ6r5C0bRDJiLXefQYmGxacQ1kA2qCzRKnttd3OIZJKDYnc5EyZY8Yvc1z5FRXrk+tT9cWaXTEp0uAoTDyDiyDRCeIVGt8cYnCcQmUy7BRlPeAT40haGRni9Fgp8h/CK4twkGKHZ3Ml0FO7vydlD1rghQATRUNOCDcp9u3IvfAKnn9b/+m/qEPRbdP6KciI/KScE/eX/7+CPB73XM5id21sElGEHBVWOxWh0/ExZ0CZCcj9o+VvosGgS4QShRfv0HMBEpr/jQdfdPD+UTiq6qj5msU3r8vczmJUCpMwKfRqaQs1YWOBDMR67F25MZGkwVMXMTGvk+84MxI9vI1uzFHpNDMKuDjWsjH/jKbfFmyfdrx+vkODduACgJlt3BxKabCbG+dMkVEE71xyFUzMX8A13xbqmX3lELkkx6q3WdUnN3gFytjkDwRo0Bl21Z+kpfdwm2pVPyy+BDX2Vv0v4dTnoqnY/E8GSKwo9HCiRqdGMyQikXmT4OmBuM2r/arMvBmillksYBQlGDBp+CN6VK4L7DBwYyanbYJBDeakKVxr0oUVQBoulLiINyc5azMc54ttvxsLvkHup1xa7YZkFYHH5Iit9LfINMKeWT+R2v0jWFZb8pRJCSrXn5av/eumEfqsOIb9inchP1gn9NQ9BP1JwBe/ra1ssjwh6409RQ7lQ2qrvmE2lTx2+FuhF+mjXeWEWWO628d2IC/Fybi4Ryw1mO6pcrpOKXpqvh1q755CvIh3A8ziK76dTeR0XFzYTJv3x8dzGucoW44apNG5fH46fMKBesrbIECOVpYCuP0PJpc/UKOAmd+XehcY+4zYQmRU/z2Q+qQPnDTUosCwh3FAjrvlWT8LHwPE2VK4HxQuKlQA5a5F2VdHk4jOQTQCwnswUWophAbPX2JXhcyygCWLrFazbR7h7kVHk2BLC74Pg4k4kQMVPSfielHFr3UfJ9m/ZtsR3V2pilN3XgtuKdUdF/Jgc97ZZr9R2qVHZAgFu9HAX3Xe05ayOsWoNKgvhUp0AVPSnI16Wac8aUkvgmQ50c5lFk1JT9YHFKwbmr9PGLa98Gtqa30BR/CpcnOjbn+R2wH8Dnr8ViNBfEU/0J/GE/lKIIPhH6eYqqhuVf26o9FrJt7qLRZUgOVmom9iTw/kQO01k42Av4Yk46L4R5VsP45FDgLRuAKuXhuoUhUQkQvi1mLhKhkqh2I4xeheJDXO8SeG+PNGdLWUSOrp3nogYnDnkSOulbWZmqZeQletuWyAhwBSRpFDn8Ma7K07jmT3mb/jgohO7tGYPDITkVkT4ypYdtsHNtY5tiZ03YJtFHm8Wt92EibmXgy1Bd2Xnz1g/axlDj4hKMo+qq3NGJ6qeEPPG1R1Rb5WHvTOFAJ2IZza8mYvJLUeLSrBdxCWc3J8DhMEGnL5YDBCdm6wFJgfdIoXJuqALq3Lf1QkPmq2OAYgizDQD59BUukJ9DJ1ubnkh5vlepDrOZagsNMNWnstkhYl1HhlOUVhXXdJAK/WMr4ZnrTggy1U1kw50y5GSibr3y8feEt281uRvUM/fakTor6gn+rN6/iUSQcgPrfdwE1oYH3GbVH+XU4h4vFaE3ChP96xeWQ0rJjxMRKKqttZEgBezvRt9VcojKLNcGvRsuk82zO0r95NSBs91r6kPwAT5uM8XkFc0g06/ficOpQ7hRcHAWCmvzSvD2e1dlfyq81ALm/l1sXRXUgQIl2UXnH57D93s4wSy/WmDo3k0KUzB/dcppR0rzLgfPEjeBCnvcAqRAkc7jDoe7w6T2uXRM0aWquXuqq6DE9tn6iCRQImZpGS1nIQdIQM+XGNSSFMFGSIUtBQh6qomEbWcDZxuPAkZmtRMhW66yPDm9AJGTQZ6UgnYY52/MEMuMhISM8AGCkJXNCN0KW9/ahiVzpi5yOYq86l8Amwk67yR9mbaugrD7mFnezHQHijAws4+Ij8BO6/RTorMpxoEpaQ73o8xD++r70qfbTgJBt9LuNqPHlT/ejx/KxOhv+Ke6M/u+ZdOBKE/7AMAvEnq+Ggn8C14SffRKMt1lKa1ASLANYyGBtguwisZYZVII+o0CtleHaaU+Jg3CmjWD3vNwbhosnAWywGzUlPH2lq9hCMdixbaZA94nJENKXgi8xO6TtFkpaZX+pAeau1ENnD32Lid6wxeLKFEKr+Y5hQe9IbkGsSJaK0+vn1De6aQfseCSzSCs0yyzlRp9GzWKK9jKQyWNw2KYZzx0+Wcq+zX18GPsc7ExGAE0LqW4kn6vkafgv7a/l6PL7Hvj0yvcszNI1O1wRofbGNqr2aUHRi0z4LFdvw6xPZxmGsw8lfP6/JshUwb6Iyk9pBH/E/d5MS2SM5DWiqMRt8IXa+qrgoQq4MZx8Dd97JpEsf8dlIYGti74FONQ3tD0HE2mN/Cs+LP13jdYsLrNQI6iIYHbNFSq0077gvuYu/sj4RDhD39DXj+VilCf8U90Z/d8y+pCMJ+dNpObAd1B0WUFKtFjuf2Wvt1mi5ivvgZp5nhkHKuFQWr8bIau6qTMemjlHIFeLbpuvx35k2OofFUGHgD7DBqBi/W1XpbisQqmwyjt4TEFoSLAYzqraRRbh+WknH1hiyF0IH5Wu1WZCefpdGsNzX1cvVTooCgd3hH7DPs+72/sW+GV5/ILs+0hM+EEJL2PQ5HWBN+I/EsWr4lEdUmMU3i5sb4VtbdZYq9jXap5ekn47VPt8g08bmiwj0i2OnxYcz85dSugfjQr9iKk162WcePS60E7umdhK73g5zBJlX0595kwgjBIQP0glhjtVFV5ich0elbdQuHwHALXoB6bgzfdMaIefQMVcA1adH69dc6iW869uyu6zYD8Xj240NtOxbkclEd+YWo48MGoasLa1Bdt0IHT9McHgvLwyj144Ksckh+x+sD/Q3u+VuxCPsV98R+ds+/1CII/6E2I5oMNpsX68IynGQx2AUMG5iYcxvqt+xlTDewjOtXLHY2Areq5AqAE42rkZq5gf0tJGI6NNfl2hG6yu+f15rlly0ehaw5nDxJ+J8XzZ0gxRyPeEFV7q3hErEb8+1nuIfLMgzUzKOhWD6PRzKRYAA3O0hF8DvHMDprogpsCWpVayxejA52jxGCM1LUq9ymQXqYb3lHDF7FW9E4TTAtLvuB55ot7fldksp9G4498+IuJwdA+ByKsBHPvyPWezqOTDxLMpfbFR+/+HwtjrkjUca3wadeQuBCv0sTemukvS62uN+VjW2+SteZR4hMKZg7I6Qd5Sy8yiQ+9PQC5MbG2uk9k0dUVxSX7kFCQfs8Cb3f83cGe2uB5DNltw9tNfPsLUhHwbyYKtbmx+OM+4QiKcJhE2YM2/eOiqLXNOFobn7RsFmctcbf4J6/1YuwX3FP7Gf3/EswgogfExBQLsIRNoxB3nmKuAdtOgxBekYQUxHiBmnQR9OuhaVOEDNKWwvE0TUwm0uFfuWsykwv7mZKpus9ExLvIjIjbpW7UkwMwdSQiWxD4WGagF5wXQrKbKQvW0+c26qNADVQk0f5mIgreyi+C3/jpsZc+naIUqSlIVpIncJxTnYf5Re4WD2hcubz7dVaM85OP+77jeHYnA38OmuPg567r+kmFkSZlz4pYXVkl1RfFm+1rDwOQQs/M6HK7guIxyeD3a87oeH1EVnyGxGH07xiHZlaIjQBzM+aqo7gVWYXaSUhD0kEP00zYdp9qL9qsnBTH1EHOk0BfUL+IqQ7BVGchn71+eMqpOlZWyH3uRxwg12jM0kKEouCGRUeKX9+lQPvls97E5v7BnJqDl+vJoxV7l7ukGmpb6FK0WalxDy4tbyX+y7RTnrU33By/61khP2Ke2I/u+dfmhFE/oiQq+5tmAv0PrRa3q/Vk8tz5LNzyhGbN240tyRGCVxRM/NtuyWddKRN61WLdGCoRhWgWfsMP5MM4h4XR1wUjBl49To7UwxSFWrizaHPfhMGJVFvSiDh0QEVXx6ay8EgDHmpZxAclYqYcrPrUAq8XeDRp8Spy41vKDinbMiToMMokl7hRew5goELJigoFmZnTIPQLPRJQhXWSSjrp/AM08a+gFCqZ5xehws/H+TDDoKfp1F6bMCtxcYDUSKGdqd+6DyBmq+/gASr5O/gxptqokY4q44d4ibPMANQ17e7rNOz76htPdnjeazQuDXtZht12k7/VLknButci2L9EGSr499ErDwaau1Rzfd4AaqvkyXtyU+8HfQ2QJD93MDuNhG1UoXlreHmIBfmBfcCS9UwEwUS9uxiMQQQV8vud1Pz9kji22IK+V+PJ/xb0Qj7FffEfnJP+C/RCKJ+jGK3LKw7Bm8xvJgMavApb1we5ORuhCgPhsxhW6uz7I5iZ5DL9KgDUHnIcM6hWWrJ6krVVIIM+K1pfHmhay5EJK/Mo+ckZjq/A40Cvs9srVB+uuGLYTIMIV54M0HjZNInARfKvydOzJHjA6bnpxFPMm4Je1Je03TztYAF9raRyFCliybmotCfzFUDVtZBmAiKJPmaEo2zH8qWMdP92GodhMIqRIncyh+rY4lELWWYOp4ejT0pdMDcKnSCCYAl7UsdxsULxz4cZio6Keh6coQd6zMfnEiy/gsxjKqvBM4ajpdNpVa885jcGdxYhaNhH3t50PfYiyllhvSY6YinsMUF2GNIkWo1sXP7NpZHVkLla2I6JIV5h/2s+WMgq3IzDxDo86jbm/FhS7Nqr5Q+oiGfCkt/y4fZOqrlsSi/wWa9Zkm4usX2r3dP+LeqEf4r7on/5J7wX6oRDP5wy5Lqi50WXRmxvtGhzvHZHEgIDWy5NRoDtxefmCpxVJSCZpChoMkQwusMOCnekwr5GOwd4/a8avx+SQLA1MUDmF1Pm5+ImbEr5V35jb7ziJ40RQ5tDRCdXleM3rIaUE9iw8gQ6yftFEUg4Ot7mw51GLRJ5EsQ5xMnJJ2+cYEwo6rX0wZZmYfL8pnSF+yj5OXAjXuBQZQOE3/a9fiqyeNCMWie8RkePoUt1VDQV66wYgSYnYEPD7+fz2o5RJDNbUOsUUUo2hNN7mSjUiLTKVXcTZ0wJ8k62Ax2N2p+d6rweWEOb62PWOiIgxa1Vn/raohD31OqKLuMnrNcUrG0v3GI+lBtetTlKpBHwGKYE+3isyc0EE5HsJ3Nu9cVPYnEbDpD051vNjyzbrFIgwLxusyfaSmj+qkCDxI7UvtQpuPsLhSI6H991IR/qxrhv+Ke+M/3FP2lGsHQj/EZ+LfgG/dDHuJtS7jJlzVoSSXuuXk4NbQufBLkowtghEyecEXzfOhstiL9KzNotXCUcb/XdKRm6t90HQDj/XYVANorfR+GsFpZyX2vRzaP+HVKjaEuDJEjsvOAQj7KOwIFGKT147pkDE7F/TOzO4kzhGSU7RXuaT9tQeFveZmKMm2ayKgI7zx6/VdPU9N0EwfYVnh8X/Xwzt2x0yLlXt5xns2UH1WQq+61i3gLyLYk2g3rwrWU1netQl/UjLiiqMg0E17qhfBO8UUk0s3vKwuwyQ9PgjD6cWqkYEOHTbVxs+hoUnmMWGd+OrX7rmy4aFtptM3ev/ILBfg7w2SmP7Yzga8gqe4cILi+frOswJ2pCYPAOFSsKITK3EHT4K4OTVYi4JnJ6C8KVA8M+Wz6+o20CjMDRzb6A6CYhFY05kHgneHAv+Hk/lvVCP8V98R/ck/4r/cVwT+YSL4TffDW7dCLfcMpZoUqsGzj+vP5XgXpgn51nWVGGopDRB1Dge63jIZDBjT8GGLAaWW2fIzCjk9Jn/jgOhokuhoerIwGzkl64LfEYqfMnhpXlq7v92h7aS2IEFMeF20thMbEQoZb7TTxAy9E2GYKxsAPo7hFjxFx7sIiKyCTBNmr2GUm5QGQVTQh3bj6q02looQjb6u5MlCnVq/NzLkTUIIve/K/UvteymKxZxsv3gfvW8nG3ZARn2mws/wFxLsfhMo2NQ3IJXP7eJQokXK0BOF45i3qnLOnC4TK4WmtjnzIfpOBQ6pPSCvKLI6O28RaDwlj1cG2/gIN2NGzN5fQmK2raSUK+/h6h5aeEGssdo2kj46rYbo5F6MimnNbMPR7IQyGVbKdzDhDYX+41uxzPgS+Td3fBMWqQewmPc4WBzB10PI3zJ6/VY3wX3FP/Gf3/Es1gpEflT7cinL2DT0RIba6zqj1yTr0F1djPKN1OnWYyKSp5h3iiFql+G2dtRiktaIV3+suL1+7klN8wezeGCPjp4QhyCt44DthoTz19JbG0w1hy6SgzJrDOfY0Zj4Aa0Rd64Y7whFahDqvY1cOv8A8rDhSr5EzX+fu4JZ7+ALMX7sGlLd+hd+obowVsprY5OHp5SMLKqsWmPutRg4tg1AOA+LzbZtTaDFPSxzpTaCnxRO9gZa60EeiAX2LlPfKP4I8KWdci8z0RkDuPFEHRLLn7vHCbbYuo4MjAdJEWxYWzGHRPOlEGutI/OS28ueVqJVpku9XwKQl0nUfF8wlLQcc/sxY5cZKY57uXHaUBYUm5AQdrjifucDczS82gP56vXgpln8F8MQd6cd2VemMm6SMIrn+ytEwtmBGR7lJlR9US9LRmRAxeuHkb5g9f6saEb/insTP7vmXagSjPxrzxfRqPgmmLeRiTLV2sYm134iQOADU1GuxFpARHVu2VC5qW6abyVlwlo5XD9VObh64MLItXRpJx0OBJ4LlRQsazAShRE56KwcOdpk2EZu0f4eUMemqA04u1bHX9febH436IDpgHZjaky3/FPunKoNIUFe+EmwsMR41IA6PoZERqhh+kV4HqwBv+LScv+fqw9Oi/j6pLhzcZFycqGOK/pY1tD8znDDMEgGrE3ruG4WSGALjWRPmuHlOd5RR5+vrF4qrSbQ0fQLv8I79YBJ9Ke3xsshMM6vNuulClKa9AFeMNwhQQVNrcSyeRw46uHxcQawliAXvu/6iiVKQzFsxH13ZW7PS1pOZqRDZEVgg/TfyL1QGZ+/NjCy2kBWxbQ3RZqcx8YECgO6y+vbjmHBwk0MmS/dahNFFp9QFXj3aU9hqf9Pmb/hq9FvViPgV9yR+ds+/VCMY+0G5bOnWHxkJ9eFjFkzqFaWOd8w69fsT2lfEcJa2EOidYkxAg3ZdpSdDXq3NbHiblm9TBgi16eRIuGrcFtCgk6ZDO0AMkNNCqF747eEPABW6dbPkUlJaplMrAupz1hFfI9dk31hhA7OSd+hGopcryprKSgYza2liMa+QYlDr7BsGWUYD04lIAdGu5qxkoj9OXJg1V54HZZuItiwqHFXwKzGXkAdEY39dBjSN+RjGlWv57TQhpQdm0VBwOh8ar+XwCxgmlS1YUO34c+h030dS7rYDcRzi9iifyjzCJAsyjwLq6hUznI4oTkvh5IFwFn5k+jRKq3hGKOM7ITftKbiVBpkoKai5qPZA10BkGllzoP4XldNtBvDlKPPEihju8r7C0hOpou1ZABgRGFIkANXyI227vDLxoQ5MtPtd72olxF4b44RG+Tfg+VvViPgV9yR+ds+/VCMY/wFq5RwyKff19YZG0s2+ARorAfE+bmD7GMwhLsvoavLsECLN65/hQ6frQXnMWxdI4Ql6ulW0neVF0qaRBMSh7hTcBVDuqJvM9mmQ1qtiwfOniujmyIWX2zC/BsWRqW1c4Ees4RWyQYwI0TRb2EcGx3qKKY+JD46Z7oy+LhQ0WGO4N+FamhkKbZmQncf5yPTbwgwR9a2y0kt5r+bk0G1GZ7gfU+QU1QDhX0t5ZGLSrOBzM0qki0zdzA8xGg0RLhJWCWZTm4MSRafg4R8NHwG++BbpXoHTdYJT9mWFnJADETo+KqFS70Cota1nwXWEJv7hYrW4+eIMyskYKcEYnnu4/Fyai9AxKbeYn6FXWK6m+tS9hw/36uho3yAVFIdLv8v3dSwxpKLry5UvmYlLCc57kOUtddc0z0KRi33vYNHcaxtXY137hf0b8PytakT8insSP7vnX6oRTPyAhPbJs3te0U3cD0asPHAycvvLjRPHehoOT4M2aXzb97qUBAs+bWzPR3aRB77XaArmJkmpvrRamREUyzPhNFMM0GE3GyHhp/XgKrYffTPAyAmGNPkl8OoVtNArt0uT13pUoKLWL7t63VOVhjbviDf0U3IwmgWx+xYuH4c1X43Zcz0VxU6nnMjKOT+htcSa66TSWmV2j9hqHRo+epTduafQCQPdFnZ221T17tQ0uZwRQ5YTgTF7A3pQet3dB9EgotSew2QNJOogf3ivTc01Kxtxp4JewOtZxVvkXrP3r3DaWsEtabrRkZMfjYlaE8LiAppHJBfWazO3NobgZdwd5vgQhneZs7C8OZA4u5xoS8sgRIeUzyV2rJKDCH5MgwUBKwQxsuPkO7YW3VMziFUxM+vvXm0VgLpKam1TV38mTTbeblBFxN+A529VI/JX3JP82T3/Uo1g8ofldShnFFe/H6BwwCbuvx+fFV0DHOQUAvsOQ2m6dS7BOrLBCIGzv9z24YmmY9kpD4J5YlZ7vRvhonahL1UIP8uI5hhmTmJh++z1wTrSLpkLsbo9DGtOzUcn0h0fEYWo3cvIJikaZ4D7vkWpDmjJZITN9Za40Fdcz2KP/ok4L2m+20LvjFjVsVF8jlFlKBz5JLNBjU9g0sTFW1j5ukUxm9WAtdVWf2ZXF6VEdXWX/eo1fyyO/nV9e1MzOQ6wxQcl7D6RzCRTxufEc90CpEzBD9+NxCc606ygrwNY3jjdLE6cJH24v2S67IZrNITnrSybsiC0xQz28QYBDG/KDy5zlazA7z9FFQz3FSo4E3O02p/D4+ofLDaPL+WSKHo9EJw0EmXDw8F+6pygEp+Kt8/RC4DND8IukO7lRMiR4lr1wPnqQOzdu3/D1fLIb1Uj8lfck/zJPZG/VCOY+iELCV5MT0A6cNzkjq2OPvwRQ1HxWSzBbVx/dNxhiSVSn3mOorBevjKEJQvNqWkSpsHTlqVADXNqLUX7grvGlMp+fQRGNfqAV+ip0WxO7prgOMvRXiN2B7B1T3ALc/DNjWVYKegpOjV2Q1bnO3y7CFlDmaMUTAxbj/VgsSNmoyKOA6646CiQLTsqcN4zeWhucXjvGXavZCY1+YseH0M/VGa0a0xpsGpvp6O0BM7DN9brcPc7gyumliRSSvJ37LysXa64MEVpSHb2ILKRAz6Sv4PWxTNRPXhGJnAKuuBKImykzlO0DlpxBx0pUu2bXnto9t3yRd2DRwOQt/e3Toy0Zz3SoLXM5aLsY2YMuqmynSJ4kjmyLwx/VetTQhgMmsziiJECD6bVluRKHCCndBQZKuJkfFCJ9icCSB56rxlc3c3SakbqM/wNT1P6rWpE/op7kj8/Tukv1QgBfzBUOEl0knGdcoupTOe4X/LnAILrDPo817sfLnfeS/2okvTQSQw2+ce4PG/ecDLJ1U/IydqkRNiy5Wkq+bCe6yZzsTA+QPSmvMXEIEnjzW8Yi9qjxAYTJ02vL/RHmbEG4NoioIJtjp+DhyOzxIrSFui2yGi8M8/ydAi3vh3+4y9/3utQBwVvgcu+FIMAG9f77KPxImws4PK1h8NOF0DM0ZLcvo24n9KeDI8/QlhjPjc0tsHmvGX59s3d1HjEwGG6wF6DXXMrLMdHG/exXgERH1JWXd1te8MbGGszGmEFK7U3stwkXtvcxB6jfzQ75xLKyk12aAyU+uZNgYoHGqSAhjly/IkvKbK/j+O0y8TLDQGdfOI34rDVNIU87DwkrYp4dXUctxZ+7GsmA2Id1HIJ52o1mifCPLZivuCc2D7bN9X96tCd1H8Dnr9VjchfcU/yJ/dE/lKNEOgHQdVb1idIHXVJ+R2V3q6L4TX9Y4Ys/jGcECToPvUtOZ74wv4eHQdvObijZscb7e5zNdZ7b6Cptkzv1y1Wyxkn30pfaaC+aXDmmtDX61P6os0IMHNs3DN40x/XlerrrCBSlOFNu/58ihe/85VA3IXLZrJScw+Tov7BY+vki4FHaR/Zvlri2wpv59QZeUqwvTv0LanIU7FctToXF9Ouy+VQo3m5Wvr3kbT7fYgN5sunb5oyVadAKtVA0t/wn89KmFBgEJZPpaBhdvqnPX88bRJQhgxvEaDwowuid+z8VL1kPFcoNqi8/M6CMoa80Bb4FXkBi2QiABXFWSNrnOXV1S/vFt8jfKjeEnC7G80weFiLRn6Z4AKgeKcvB/ZXLt5SxqCuliYOyhrWwGe8QDlQXJ8hbRE/kWUpXdCjn3duTCBW0ayaUELp/gY8f6saUb/intRP7on8pRoh8I+lIPUXfZ+PhKMlrJFh3geMZOCcxEgD39qtgcuoZn2QG8QRaxKu1UlB3jMYwoVF3g2c/nEubA4h6pBEYONi/8g20y05NefJL3C0afwiZbe0IoGzPddlXFWporsvF2Nu8RFe+lpUszMIciJMzkuN6Tr4Rc34gfqKnrcfs0l7lNm7fUtLOIg3gKRcvKZU0IwiZt7IsRQPg+d/rBhyqkvN7gaXaaAf5bBDojFxGct1bOHpINCtQvE78poFRWvcKFYKuY/9mgs7TMUVU4TbXrXzoZXoMdwTkoxPYBwAG+SK/jDq2cEraD0EFT/OlKYy0UfXCWGjqAvuZqX8dt9VQkPt5ULJicg0x66e4QrWnZfFt6nSxUoYBNng6OzVnXJSv5dU85NgTpOUibRNkNs3StF50OUNJkOpqAOvbLnJVUsyWArYfOK/1d+A529VI+pX3JP62T3/+kA65AfydbI8/gTSeaGuAHytdgExktTtjhbnL2nYsOGnhVVcGiDQyXuSEL5KcYJ0RBGNEQdfNz+11yjLgI7BR9sSWxwg11DlKiZR06WRknIx/gtEU3JWHwzFSpu/jUdguXfYCvprfaOX24m95KhVLKVOzWKMw1ISU/XPPmigmARA6WobJIDXaU6Ai8FKcnuQZ7HXfkxga6BfJ/ieCYCJRBOoNmU6D8PDMT8ZbcYkBEXt0eRN1aUvOCRhytXh4JekQ+f7ZcGCGuhjFhIsUEuJcFqgsi888DCerDFgiATHgBAwS+VetivGA4Z8tIEbdJdhmwiF8PmrsCq7GKgPVxVHV1nj1LDKzmEtzUizNpTY2xYdJ04A6O9IG1aNKA/psCRvp8qsrC0WW1fU1BL0phwkduNPDVDZFQyfrPDSYFEVBWRp/NXyQZYv7fM34Plb1Yj6FfekfnbPv1QjBP3B3Y7cnGl6GY8z1jWkZ5RxekQx4UsOL6xLl/0ZfqItOpFnSZ31ksrDKzL7cHgsh7VMucpaQ/sYB3pcvDYX+uKwcEGAmWEe671U+toIPjloTQx4k64T9Egf5gW+1c3lYuDjA0CF1gIZz2P68fKhbrmBZs2N/nzqjUXphyMju0LrQIg99IkgBoEM+vxNVLw/ACWc5QPOxht+97xHvhkbLVC8i5cukmDQ3GGpM2YMn9VJ6rYO2GAzNMW73RKP1O0MSlTQ5iW9Rg5BW085YSEHBPTAT12yuJVYF/uYi7tx1TspufhXpUe3CHY9gUCI3N/qM2RMSpd9mnkYA00IET6i+ahIrtaIVgk7tybuiFycIPPIRCn1F7KONsSaxLwsLQotKRHMlU08CqkqWHHYuZELMaHRB7m6gz9U8x4/ehAF0jKduwagr/Uvulr+3/4PBWIPy5VbAAA="}'
hosts:
  win-1:
    boot: 3
    bootedWith:
      HTTP_PROXY: http://svc:Planted7Heron@newer.example:3128
      HTTPS_PROXY: http://svc:Planted7Heron@newer.example:3128
      NO_PROXY: .cluster.example
    registry:
      HTTP_PROXY: http://svc:Planted7Heron@newer.example:3128
      HTTPS_PROXY: http://svc:Planted7Heron@newer.example:3128
      NO_PROXY: .cluster.example
    ledger: |-
      {
        "formatVersion": 1,
        "owned": {
          "variables": [],
          "certificates": [],
          "intermediates": [],
          "winhttp": []
        },
        "change": {
          "revision": "999bc02c2117",
          "at": "2030-01-07T12:01:40.890Z",
          "boot": "2",
          "needsRestart": true,
          "undone": false,
          "previous": {
            "variables": [
              {
                "name": "HTTP_PROXY",
                "stored": {
                  "kind": "String",
                  "value": "http://svc:Planted7Heron@good.example:3128"
                }
              },
              {
                "name": "HTTPS_PROXY",
                "stored": {
                  "kind": "String",
                  "value": "http://svc:Planted7Heron@good.example:3128"
                }
              }
            ],
            "certificates": [],
            "intermediates": [],
            "winhttp": [],
            "overrides": []
          },
          "previouslyOwned": {
            "variables": [],
            "certificates": [],
            "intermediates": [],
            "winhttp": []
          }
        },
        "rollout": {
          "id": "2030-01-07T12:01:40.885Z",
          "previous": {
            "variables": [
              {
                "name": "HTTP_PROXY",
                "stored": {
                  "kind": "String",
                  "value": "http://svc:Planted7Heron@good.example:3128"
                }
              },
              {
                "name": "HTTPS_PROXY",
                "stored": {
                  "kind": "String",
                  "value": "http://svc:Planted7Heron@good.example:3128"
                }
              }
            ],
            "certificates": [],
            "intermediates": [],
            "winhttp": [],
            "overrides": []
          },
          "previouslyOwned": {
            "variables": [],
            "certificates": [],
            "intermediates": [],
            "winhttp": []
          }
        },
        "restarts": {
          "key": "999bc02c2117/+2030-01-07T12:01:36.020Z",
          "count": 1,
          "recent": [
            {
              "key": "6df383cf3370/",
              "inventory": "c400b5c78718"
            },
            {
              "key": "999bc02c2117/+2030-01-07T12:01:36.020Z",
              "inventory": "c400b5c78718"
            }
          ]
        }
      }
    cordoned: false
    annotations: {}
  win-2:
    boot: 3
    bootedWith:
      HTTP_PROXY: http://svc:Planted7Heron@newer.example:3128
      HTTPS_PROXY: http://svc:Planted7Heron@newer.example:3128
      NO_PROXY: .cluster.example
    registry:
      HTTP_PROXY: http://svc:Planted7Heron@newer.example:3128
      HTTPS_PROXY: http://svc:Planted7Heron@newer.example:3128
      NO_PROXY: .cluster.example
    ledger: |-
      {
        "formatVersion": 1,
        "owned": {
          "variables": [],
          "certificates": [],
          "intermediates": [],
          "winhttp": []
        },
        "change": {
          "revision": "999bc02c2117",
          "at": "2030-01-07T12:02:29.220Z",
          "boot": "2",
          "needsRestart": true,
          "undone": false,
          "previous": {
            "variables": [
              {
                "name": "HTTP_PROXY",
                "stored": {
                  "kind": "String",
                  "value": "http://svc:Planted7Heron@good.example:3128"
                }
              },
              {
                "name": "HTTPS_PROXY",
                "stored": {
                  "kind": "String",
                  "value": "http://svc:Planted7Heron@good.example:3128"
                }
              }
            ],
            "certificates": [],
            "intermediates": [],
            "winhttp": [],
            "overrides": []
          },
          "previouslyOwned": {
            "variables": [],
            "certificates": [],
            "intermediates": [],
            "winhttp": []
          }
        },
        "rollout": {
          "id": "2030-01-07T12:01:40.885Z",
          "previous": {
            "variables": [
              {
                "name": "HTTP_PROXY",
                "stored": {
                  "kind": "String",
                  "value": "http://svc:Planted7Heron@good.example:3128"
                }
              },
              {
                "name": "HTTPS_PROXY",
                "stored": {
                  "kind": "String",
                  "value": "http://svc:Planted7Heron@good.example:3128"
                }
              }
            ],
            "certificates": [],
            "intermediates": [],
            "winhttp": [],
            "overrides": []
          },
          "previouslyOwned": {
            "variables": [],
            "certificates": [],
            "intermediates": [],
            "winhttp": []
          }
        },
        "restarts": {
          "key": "999bc02c2117/+2030-01-07T12:01:36.020Z",
          "count": 1,
          "recent": [
            {
              "key": "6df383cf3370/",
              "inventory": "c400b5c78718"
            },
            {
              "key": "999bc02c2117/+2030-01-07T12:01:36.020Z",
              "inventory": "c400b5c78718"
            }
          ]
        }
      }
    cordoned: false
    annotations: {}
